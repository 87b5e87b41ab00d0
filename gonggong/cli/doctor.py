"""`gonggong doctor`."""

import os
from collections import Counter
from pathlib import Path

import click

from gonggong.cli import preparing
from gonggong.cli.operating import existing_data_option, plain_errors

_COLOURS = {"ok": "green", "warn": "yellow", "FAIL": "red"}


@click.command()
@click.option("--deep", is_flag=True, help="Also read the whole database, look for every attachment, start each agent.")
@existing_data_option
def doctor(deep: bool, data: Path) -> None:
    """Check an installation, running or not. Exits with 1 if anything fails."""
    os.environ["GIT_PYTHON_REFRESH"] = "quiet"  # or GitPython cannot be imported while git is missing
    with plain_errors():
        preparing.is_scaled()  # refuses half of the settings
        preparing.set_up_django(data)

    from gonggong.operations.doctor import examine
    from gonggong.runner.masking.logs import mask_log

    levels: Counter[str] = Counter()
    for name, finding in examine(deep=deep):
        levels[finding.level] += 1
        level = click.style(f"{finding.level:<5}", fg=_COLOURS.get(finding.level))
        click.echo(f"{level} {name:<12} {' '.join(mask_log(finding.text).split())}")
        if finding.fix:
            click.echo(f"{'':18} Fix: {finding.fix}")
    click.echo(f"\nFailures: {levels['FAIL']}. Warnings: {levels['warn']}.")
    if levels["FAIL"]:
        raise SystemExit(1)
