"""`gonggong worker`."""

from pathlib import Path

import click

from gonggong.cli import preparing
from gonggong.cli.operating import plain_errors
from gonggong.cli.options import data_option, need_git


@click.command()
@data_option
@click.option("--name", default="", help="What people see this machine as. At first, the computer's name.")
@plain_errors()
def worker(data: Path, name: str) -> None:
    """Run Celery and a hosted machine for a scaled-out server. Each worker needs a data folder of its own."""
    if not preparing.is_scaled():
        raise click.ClickException(
            f"A worker needs {' and '.join(preparing.URLS)}. Without them, `gonggong serve` does its work."
        )
    need_git()
    with preparing.take_folder(data):
        preparing.load_django(data)

        from gonggong.site.worker_process import run_worker

        run_worker(name.strip()[:255])
