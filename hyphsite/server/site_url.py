"""Records the server's URL in the data directory, for commands that print links."""

from pathlib import Path

from django.conf import settings

from hyphsite.files import write_atomically

DEFAULT_BIND_ADDRESS = "127.0.0.1:8000"


def save_server_url(url: str) -> None:
    """Record `url` as that of the last server started. An unchanged `url` needs no free disk space."""
    if url != _load_server_url():
        write_atomically(_get_url_path(), [url.encode()])


def get_site_url() -> str:
    """Return HYPHSITE_URL, or else the URL of the last server started, or else the default of `serve`."""
    return settings.SITE_URL or _load_server_url() or f"http://{DEFAULT_BIND_ADDRESS}"


def _load_server_url() -> str:
    path = _get_url_path()
    return path.read_text(encoding="utf-8") if path.exists() else ""


def _get_url_path() -> Path:
    return Path(settings.DATA_DIR, "server-url")
