"""`make chaos`. docs/figures.md has the method."""

import secrets
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click

from tests.chaos.installations import WAYS
from tests.chaos.report import print_report
from tests.chaos.trial import run_trial


@click.command()
@click.option("--seed", type=int, default=lambda: secrets.randbelow(10**6), help="By default, a new one.")
@click.option("--short", is_flag=True, help="A few faults of each kind, for CI.")
@click.option(
    "--way", "ways", type=click.Choice(list(WAYS)), multiple=True, default=list(WAYS), help="By default, both."
)
def main(seed, short, ways):
    """Injects faults under load, and checks from outside that nothing was lost, repeated or left over."""
    folder = Path(tempfile.mkdtemp(prefix="gonggong-chaos-")).resolve()
    print(f"Seed {seed}. Data and logs are in {folder}, and stay if the run fails.", flush=True)
    with ProcessPoolExecutor(len(ways)) as pool:  # side by side, since much of a trial is waiting for leases to end
        trials = {way: pool.submit(run_trial, way, seed, "short" if short else "full", folder / way) for way in ways}
    outcomes = {way: trial.result() for way, trial in trials.items()}
    print_report(outcomes)
    passed = all(outcome.passed for outcome in outcomes.values())
    struck = sum(outcome.faults.total() for outcome in outcomes.values())
    print(f"\nSeed {seed}: {struck} faults, {'passed' if passed else 'FAILED'}.")
    if not passed:
        sys.exit(1)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
