"""The settings that scale out: the addresses of PostgreSQL and Redis. A lone server loads neither driver."""

import os
from typing import Any

import click

# A host that vanishes says no goodbye. The server ends its transaction and frees its locks; we stop waiting for it.
_SESSION = "-c idle_in_transaction_session_timeout=60s -c tcp_keepalives_idle=30 -c tcp_keepalives_interval=5"
_OPTIONS = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 30_000, "options": _SESSION}


def postgres() -> dict[str, Any] | None:
    if not (url := os.environ.get("GONGGONG_DATABASE_URL", "").strip()):
        return None
    from environ import Env

    try:
        database = Env.db_url_config(url) if url.startswith(("postgres://", "postgresql://")) else {}
    except ValueError:
        database = {}
    if not database.get("NAME"):
        raise click.ClickException(
            "GONGGONG_DATABASE_URL must be like postgresql://USER:PASSWORD@HOST:5432/DATABASE, "
            "with any of @ : / ? # % in the password percent-encoded."
        )
    options = _OPTIONS | database.get("OPTIONS", {})
    return {**database, "ENGINE": "gonggong.system.postgres", "CONN_MAX_AGE": None, "OPTIONS": options}


def redis_url() -> str:
    if not (url := os.environ.get("GONGGONG_REDIS_URL", "").strip()):
        return ""
    from redis.connection import parse_url

    try:
        if url.startswith(("redis://", "rediss://")) and parse_url(url):  # type: ignore[no-untyped-call]
            return url
    except ValueError:
        pass
    raise click.ClickException("GONGGONG_REDIS_URL must be like redis://:PASSWORD@HOST:6379/0, or rediss:// for TLS.")
