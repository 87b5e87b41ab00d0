"""Django settings. Importing them creates nothing: `gonggong serve` prepares the data folder."""

import os
import secrets
from datetime import timedelta
from pathlib import Path

from platformdirs import user_data_path

from gonggong.site import proxy

DATA = Path(os.environ.get("GONGGONG_DATA") or user_data_path("gonggong"))
PRIVATE = DATA / "server"  # apart from the workspaces and agents
SCALED = bool(os.environ.get("GONGGONG_REDIS_URL"))  # several processes, on PostgreSQL and Redis
WEB_BUNDLE = Path(__file__).parent / "web"

_key_file = PRIVATE / "secret-key"
SECRET_KEY = _key_file.read_text() if _key_file.exists() else secrets.token_urlsafe(50)
ALLOWED_HOSTS = ["*"]  # colleagues come by any LAN name or address, and no link is built from the Host header
ROOT_URLCONF = "gonggong.site.urls"
APPEND_SLASH = False

PUBLIC_URL = proxy.public_url()  # such as "https://chat.example.com", or empty
TRUSTED_PROXIES = proxy.trusted_proxies()
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "axes",
    "rest_framework",
    "drf_spectacular",
    "gonggong.system",
    "gonggong.accounts",
    "gonggong.groups",
    "gonggong.bots",
    "gonggong.runs",
]
MIDDLEWARE = [
    "gonggong.site.proxy.client_address",
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
]

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": PRIVATE / "gonggong.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",  # a deferred one fails at once when it turns from reading to writing
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CHANNEL_LAYERS = {
    "default": {
        "BACKEND": "channels.layers.InMemoryChannelLayer",
        "CONFIG": {"capacity": 10_000, "group_expiry": 2**31},
    }
}

CELERY_BROKER_URL = "memory://localhost/"
CELERY_BROKER_TRANSPORT_OPTIONS = {"polling_interval": 0.01}  # the default would add up to a second to every run
CELERY_WORKER_PREFETCH_MULTIPLIER = 0  # at a prefetch limit, the memory transport pauses for seconds
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_TASK_IGNORE_RESULT = True

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]
SESSION_COOKIE_NAME = "gonggong_session"
SESSION_COOKIE_AGE = 90 * 24 * 3600
CSRF_COOKIE_NAME = "gonggong_csrf"
SECURE_CROSS_ORIGIN_OPENER_POLICY = None  # browsers complain of it on plain HTTP

AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]  # so that nobody can lock a colleague out from elsewhere
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
SILENCED_SYSTEM_CHECKS = ["axes.W002"]  # `check_password` words the lockout, in place of axes's middleware

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
TIME_ZONE = "UTC"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "gonggong.accounts.authentication.Bearer",
        "gonggong.accounts.authentication.Session",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["gonggong.system.parsing.ObjectParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "gonggong.system.http.Pages",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "gonggong.system.errors.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "gonggong",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "DISABLE_DOCSTRING_DESCRIPTIONS": True,
    "POSTPROCESSING_HOOKS": [],  # enums stay inline, where several named `kind` or `state` cannot clash
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},  # a 4xx is the caller's news, and its path may hold a code
        "django.security": {"level": "CRITICAL"},
        "axes": {"level": "ERROR"},
    },
}
