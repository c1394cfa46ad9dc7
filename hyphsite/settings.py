"""Settings, all from the environment (see docs/guides/deployment.md). Importing them writes nothing."""

import os
import secrets
from datetime import timedelta
from importlib.util import find_spec
from ipaddress import ip_network
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from hyphsite.directories import get_data_directory

DATA_DIR = get_data_directory()
# A wheel has templates/, static/ and the manual inside this package; a checkout has them beside it.
_package_directory = Path(__file__).parent
ASSETS_DIR = _package_directory if (_package_directory / "templates").is_dir() else _package_directory.parent

DEBUG = os.environ.get("HYPHSITE_DEBUG") == "1"

# A new key is saved when the data directory is created.
SECRET_KEY_FILE = DATA_DIR / "secret-key"
_saved_key = SECRET_KEY_FILE.read_text().strip() if os.access(SECRET_KEY_FILE, os.R_OK) else ""
HAS_CONFIGURED_SECRET_KEY = bool(os.environ.get("HYPHSITE_SECRET_KEY"))
SECRET_KEY = os.environ.get("HYPHSITE_SECRET_KEY") or _saved_key or secrets.token_urlsafe(48)

INSTALLED_APPS = [
    "hyphsite",
    "hyphsite.accounts",
    "hyphsite.jobs",
    "wordlists",
    "patterns",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "hyphsite.server.middleware.log_requests",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "hyphsite.server.languages.LanguageMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "hyphsite.server.middleware.LimitsMiddleware",
    "hyphsite.server.chunked.buffer_chunked_body",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "hyphsite.server.middleware.SignInMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "hyphsite.server.startup_views.EngineWaitMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "hyphsite.urls"
WSGI_APPLICATION = "hyphsite.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "hyphsite.server.startup_views.build_startup_context",
            ],
        },
    }
]
FORM_RENDERER = "hyphsite.forms.FormRenderer"

# Served from the package itself, so there is no collectstatic step.
STATIC_URL = "/static/"
# Ninja is not an installed app, because importing it would slow every command's startup.
_ninja_directory = Path(str(getattr(find_spec("ninja"), "origin", ""))).parent
STATICFILES_DIRS = [ASSETS_DIR / "static", _ninja_directory / "static"]
WHITENOISE_USE_FINDERS = True

LANGUAGE_CODE = "en"
# Each has a catalogue in hyphsite/locale: see docs/guides/translating.md.
LANGUAGES = [("en", "English"), ("cs", "Čeština"), ("de", "Deutsch"), ("es", "Español"), ("fr", "Français")]
LANGUAGE_COOKIE_NAME = "hyphsite_language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LANGUAGE_COOKIE_SAMESITE = "Lax"
FORMAT_MODULE_PATH = "hyphsite.locale"
TIME_ZONE = os.environ.get("HYPHSITE_TIME_ZONE", "UTC")


# Database and jobs

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASE_URL = os.environ.get("DATABASE_URL", "")
if DATABASE_URL and not DATABASE_URL.startswith(("postgres://", "postgresql://", "sqlite:///")):
    raise ImproperlyConfigured("DATABASE_URL must look like postgres://USER:PASSWORD@HOST/NAME.")
_database = dj_database_url.parse(DATABASE_URL or "sqlite://", conn_max_age=600, conn_health_checks=True)
if not DATABASE_URL:
    _database["NAME"] = str(DATA_DIR / "hyphsite.sqlite3")
if _database["ENGINE"] == "django.db.backends.sqlite3":
    _database["OPTIONS"] = {
        # Writers queue for the lock at BEGIN, where they can wait, instead of failing halfway.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA cache_size=-16384; PRAGMA journal_size_limit=67108864"
        ),
    }
DATABASES = {"default": _database}

# Redis or PostgreSQL. Empty means a SQLite file in the data directory.
QUEUE_URL = os.environ.get("HYPHSITE_QUEUE_URL") or (
    DATABASE_URL if DATABASE_URL.startswith("postgres") else ""
)

# Limits

UPLOAD_LIMIT = int(os.environ.get("HYPHSITE_UPLOAD_MB", "500")) * 2**20
DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000

# A worker imports these in order until it finds a job's task. The last three load the engine.
TASK_MODULES = [
    "wordlists.exporting.tasks",
    "wordlists.history.undo",
    "wordlists.importing.tasks",
    "wordlists.prepare.tasks",
    "wordlists.projects.lists",
    "wordlists.review.spreadsheets",
    "wordlists.rules.application",
    "patterns.documents.project_check",
    "patterns.lab.tasks",
    "patterns.lab.comparison.tasks",
    "patterns.loop.tasks",
    "patterns.releases.tasks",
    "patterns.lab.cross_validation",
    "patterns.lab.tuning",
    "patterns.loop.pool_cache",
    "patterns.proofreading.ranking",
]

# Hosts and transport security

SITE_URL = os.environ.get("HYPHSITE_URL", "").rstrip("/")
_site_url_parts = urlsplit(SITE_URL)
if SITE_URL and (_site_url_parts.scheme not in ("http", "https") or _site_url_parts.path):
    raise ImproperlyConfigured("HYPHSITE_URL must look like https://words.example.org, without a path.")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [_site_url_parts.hostname])]
CSRF_TRUSTED_ORIGINS = (
    [f"{_site_url_parts.scheme}://{_site_url_parts.netloc}"] if _site_url_parts.netloc else []
)

_proxy_networks = os.environ.get("HYPHSITE_PROXIES", "").replace(",", " ").split()
# A site that has a URL and is reached from its own machine is reached through a proxy there.
_default_proxy_networks = ["127.0.0.0/8", "::1"] if SITE_URL else []
try:
    TRUSTED_PROXIES = [ip_network(network) for network in _proxy_networks or _default_proxy_networks]
except ValueError as error:
    raise ImproperlyConfigured(f"HYPHSITE_PROXIES must look like 10.0.0.5,10.1.0.0/24: {error}.") from None
# Hyphsite serves plain HTTP, so with an https URL every peer is a proxy, unless HYPHSITE_PROXIES lists them.
BEHIND_PROXY = _site_url_parts.scheme == "https" and not _proxy_networks

if _site_url_parts.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^health/$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # These ask for HSTS on subdomains and for preloading, which only the domain's owner can decide.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

# Signing in

LOGIN_URL = LOGOUT_REDIRECT_URL = "sign_in"
LOGIN_REDIRECT_URL = "projects"
SESSION_COOKIE_NAME = "hyphsite_session"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

# By username and IP address together. By username alone, a stranger could lock a linguist out; by IP address
# alone, one person's typing errors could lock out a whole university.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_CLIENT_IP_CALLABLE = "hyphsite.server.proxies.get_client_network"
AXES_USERNAME_CALLABLE = "hyphsite.accounts.device_cookies.get_lockout_name"
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_ENABLE_ADMIN = AXES_VERBOSE = False
AXES_DISABLE_ACCESS_LOG = True
AXES_SENSITIVE_PARAMETERS: list[str] = []

# On a terminal, a log line first erases any progress bar.
_erase_line = "\r\x1b[K" if os.isatty(2) else ""
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "line": {"format": f"{_erase_line}%(asctime)s %(levelname)s %(name)s[%(process)d] %(message)s"}
    },
    "filters": {"secrets": {"()": "hyphsite.server.redaction.SecretFilter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        # `log_requests` logs 4xx responses, without the secrets in their paths.
        "django.request": {"level": "ERROR", "filters": ["secrets"]},
        "django.security.csrf": {"level": "ERROR"},
        "hyphsite": {"level": os.environ.get("HYPHSITE_LOG", "INFO").upper()},
    },
}
