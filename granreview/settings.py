"""Safe as they are. docs/administration.md lists the environment variables that change them."""

import os
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.utils.csp import CSP

from granreview import __version__
from granreview.datadir import data_dir, secret_key

DATA_DIR = data_dir()
SECRET_KEY = secret_key(DATA_DIR)
DEBUG = False

_PACKAGE = Path(__file__).resolve().parent
_BUNDLED = _PACKAGE / "frontend"  # Only in a wheel.
FRONTEND_DIR = Path(
    os.environ.get("GRANREVIEW_FRONTEND_DIR")
    or (_BUNDLED if _BUNDLED.exists() else _PACKAGE.parent / "frontend" / "dist")
)

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "rest_framework",
    "drf_spectacular",
    "axes",
    "granreview",
    "annotation",
    "inference.runs",
    "inference.assist",
    "inference.review",
    "inference.reports",
    "inference.comparisons",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "granreview.urls"
APPEND_SLASH = False
USE_I18N = False
TIME_ZONE = "UTC"

# Hosts. Naming them keeps a web page elsewhere from reaching a loopback server through DNS rebinding.
ALLOWED_HOSTS = os.environ.get("GRANREVIEW_ALLOWED_HOSTS", "localhost,127.0.0.1,[::1]").split(",")
PUBLIC_URL = os.environ.get("GRANREVIEW_PUBLIC_URL", "").rstrip("/")
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
SESSION_ENGINE = "granreview.sessions"
SESSION_COOKIE_NAME = "granreview_session"
SECURE_CROSS_ORIGIN_OPENER_POLICY = None  # Browsers log an error for it on plain http://lab-pc:8000.
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "style-src": [CSP.SELF, CSP.UNSAFE_INLINE],  # The component library sets its theme in a style element.
    "img-src": [CSP.SELF, "blob:", "data:"],
    "media-src": [CSP.SELF, "blob:"],
    "font-src": [CSP.SELF, "data:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}

# Accounts.
AUTH_USER_MODEL = "granreview.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
PASSWORD_RESET_TIMEOUT = int(timedelta(days=7).total_seconds())
AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_CALLABLE = "granreview.security.locked_out"
AXES_VERBOSE = False

# Database, broker and live updates: embedded unless their URLs are set.
_database: dict[str, Any]
if _database_url := os.environ.get("DATABASE_URL"):
    _database = dict(dj_database_url.parse(_database_url))
    _database["OPTIONS"] = {"pool": {"min_size": 1, "max_size": 16}, **_database.get("OPTIONS", {})}
    _database["CONN_HEALTH_CHECKS"] = True
else:
    _database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "granreview.sqlite3",
        "CONN_MAX_AGE": None,  # A new connection reads the whole schema.
        # A deferred transaction that later writes fails at once instead of waiting its turn.
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL",
        },
    }
DATABASES = {"default": _database}

REDIS_URL = os.environ.get("REDIS_URL", "")
CHANNEL_LAYERS: dict[str, Any] = {}
if REDIS_URL:
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "channels_redis.core.RedisChannelLayer",
        # With a socket timeout, redis-py drops a connection that is only waiting for a message.
        "CONFIG": {"hosts": [{"address": REDIS_URL, "socket_timeout": None}]},
    }

# Jobs.
JOB_STALE_AFTER_S = float(os.environ.get("GRANREVIEW_JOB_STALE_AFTER_S", 30))
JOB_MAX_ATTEMPTS = 3
JOB_NICENESS = int(os.environ.get("GRANREVIEW_JOB_NICENESS", 15))

# Uploads.
IMPORT_FOLDER = os.environ.get("GRANREVIEW_IMPORT_FOLDER", "")
MAX_FORM_BYTES = 2**30  # A model file. Videos arrive in chunks.
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 2**20

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "granreview.authentication.SessionAuthentication",
        "granreview.authentication.TokenAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["granreview.api.bodies.StrictJsonParser"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "granreview.api.negotiation.AlwaysJson",
    "DEFAULT_SCHEMA_CLASS": "granreview.api.schema.Schema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "granreview.api.errors.answer_error",
    "URL_FORMAT_OVERRIDE": None,
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "GranReview",
    "VERSION": __version__,
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "POSTPROCESSING_HOOKS": [],  # Choices stay inline, so two apps may both have a `state` or a `kind`.
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
