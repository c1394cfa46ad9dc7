"""The directories for data and for cached code. No Django."""

import os
import shutil
import tempfile
from pathlib import Path

import platformdirs

MIN_FREE_BYTES = 200 * 2**20


def get_data_directory() -> Path:
    """Return the absolute path of HYPHSITE_DATA or, by default, of the user's data directory."""
    path = os.environ.get("HYPHSITE_DATA") or platformdirs.user_data_dir("hyphsite")
    return Path(path).expanduser().absolute()


def is_disk_nearly_full(directory: Path) -> bool:
    """Return whether the file system of `directory` has less than MIN_FREE_BYTES free."""
    return shutil.disk_usage(directory).free < MIN_FREE_BYTES


def resolve_cache_directory() -> Path:
    """Return the directory for compiled code.

    If the default is not writable, create a temporary directory and set NUMBA_CACHE_DIR to it.
    """
    if configured_path := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(configured_path)
    cache = platformdirs.user_cache_path("hyphsite")
    existing_ancestor = next(directory for directory in (cache, *cache.parents) if os.path.isdir(directory))  # noqa: PTH112
    if os.access(existing_ancestor, os.W_OK):
        return cache
    # A service account often has no writable home. Child processes inherit the temporary directory.
    return Path(os.environ.setdefault("NUMBA_CACHE_DIR", tempfile.mkdtemp(prefix="hyphsite-")))
