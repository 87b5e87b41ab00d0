"""Runs pytest beside a PostgreSQL and a Redis. Each `Server` of the tests is then a web process and a worker."""

import os
import subprocess
import sys

from tests.harness.services import Postgres, Redis

with Postgres() as postgres, Redis() as redis:
    environment = os.environ | {"TEST_POSTGRES_URL": postgres.url, "TEST_REDIS_URL": redis.url}
    environment["TEST_POSTGRES_TEMPLATE"] = postgres.make_template()
    command = [sys.executable, "-m", "pytest", "-m", "not one_process", *sys.argv[1:]]
    status = subprocess.run(command, env=environment).returncode
    if "deadlock detected" in (log := (postgres.folder / "log").read_text()):  # some callers try again and hide it
        sys.exit(log[log.index("deadlock detected") :][:4000])
sys.exit(status)
