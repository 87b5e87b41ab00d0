"""Django settings. Importing them creates nothing: `gonggong serve` prepares the data folder."""

import hashlib
import os
import secrets
import ssl
from datetime import timedelta
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from gonggong.site import proxy, services

DATA = Path(os.environ.get("GONGGONG_DATA") or user_data_path("gonggong"))
# Apart from the workspaces and agents. Every process of an installation has the same one.
PRIVATE = Path(os.environ.get("GONGGONG_SHARED") or DATA / "server").expanduser().resolve()
MACHINE_ID_FILE = DATA / "server/machine-id"  # a worker's
REDIS_URL = services.redis_url()
SCALED = bool(REDIS_URL)  # several processes, on PostgreSQL and Redis
WEB_BUNDLE = Path(__file__).parent / "web"
HEADLESS = bool(os.environ.get("GONGGONG_HEADLESS"))  # set by `gonggong bridge start`

_key_file = PRIVATE / "secret-key"
SECRET_KEY = _key_file.read_text() if _key_file.exists() else secrets.token_urlsafe(50)
FINGERPRINT = hashlib.sha256(f"installation {SECRET_KEY}".encode()).hexdigest()[:16]
ALLOWED_HOSTS = ["*"]  # colleagues come by any LAN name or address, and no link is built from the Host header
ROOT_URLCONF = "gonggong.site.urls"
APPEND_SLASH = False

PUBLIC_URL = proxy.public_url()  # such as "https://chat.example.com", or empty
TRUSTED_PROXIES = proxy.trusted_proxies()
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
WEBHOOK_TARGETS = proxy.webhook_targets()
METRICS_TOKEN = os.environ.get("GONGGONG_METRICS_TOKEN", "").strip()

BEHIND_TLS = PUBLIC_URL.startswith("https:")
if BEHIND_TLS:
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")  # as `proxy.client_scheme` leaves it
    SECURE_SSL_HOST = PUBLIC_URL.removeprefix("https://")
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = proxy.hsts_seconds()
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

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
    "gonggong.usage",
    "gonggong.schedules",
    "gonggong.projects",
    "gonggong.bridges",
    "gonggong.doors",
]
MIDDLEWARE = [
    "gonggong.site.proxy.client_address",
    *(["gonggong.site.proxy.client_scheme"] if BEHIND_TLS else []),
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "axes.middleware.AxesMiddleware",
]

SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": PRIVATE / "gonggong.sqlite3",
    "CONN_MAX_AGE": None,
    "OPTIONS": {
        "transaction_mode": "IMMEDIATE",  # a deferred one fails at once when it turns from reading to writing
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    },
}
DATABASES = {"default": services.postgres() or SQLITE}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CHANNEL_LAYERS: dict[str, Any] = {
    "default": {
        "BACKEND": "channels.layers.InMemoryChannelLayer",
        "CONFIG": {"capacity": 10_000, "group_expiry": 2**31},
    }
}

CELERY_BROKER_URL = "memory://localhost/"
# The default interval would add up to a second to every run.
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {"polling_interval": 0.01}
CELERY_WORKER_PREFETCH_MULTIPLIER = 0  # at a prefetch limit, the memory transport pauses for seconds
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_TASK_IGNORE_RESULT = True

REDIS_OPTIONS = {"socket_connect_timeout": 2, "socket_timeout": 5, "socket_keepalive": True}
if SCALED:  # names carry the fingerprint, so that installations can share a Redis
    _redis = {"address": REDIS_URL, "health_check_interval": 10, **REDIS_OPTIONS}
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [_redis], "prefix": f"gonggong.{FINGERPRINT}."},
    }
    CELERY_BROKER_URL = REDIS_URL
    CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, **REDIS_OPTIONS}  # no request waits for Redis to return
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED} if REDIS_URL.startswith("rediss:") else None
    CELERY_BROKER_CONNECTION_MAX_RETRIES = None  # a worker does, for as long as it takes
    CELERY_TASK_PUBLISH_RETRY = False
    CELERY_TASK_DEFAULT_QUEUE = f"gonggong.{FINGERPRINT}.tasks"
    CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # we have none; unset, Celery warns of it

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]
SESSION_COOKIE_NAME = "gonggong_session"
SESSION_COOKIE_AGE = 90 * 24 * 3600
CSRF_COOKIE_NAME = "gonggong_csrf"
SECURE_CROSS_ORIGIN_OPENER_POLICY = "same-origin" if BEHIND_TLS else None  # browsers complain of it on plain HTTP

AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]  # so that nobody can lock a colleague out from elsewhere
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_CALLABLE = "gonggong.accounts.authentication.locked_out"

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
    "DEFAULT_SCHEMA_CLASS": "gonggong.doors.schema.AutoSchema",
    "EXCEPTION_HANDLER": "gonggong.system.errors.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "gonggong",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "DISABLE_DOCSTRING_DESCRIPTIONS": True,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    # In place of the usual hook, so enums stay inline, where several named `kind` or `state` cannot clash.
    "POSTPROCESSING_HOOKS": ["gonggong.doors.schema.add_errors"],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "gonggong.runner.masking.logs.MaskingFormatter", "secrets": [SECRET_KEY]}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},  # a 4xx is the caller's news, and its path may hold a code
        "django.security": {"level": "CRITICAL"},
        "axes": {"level": "ERROR"},
        "channels_redis": {"level": "CRITICAL"},  # a traceback a second while Redis is away; `bus` says it once
    },
}
