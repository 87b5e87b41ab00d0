"""How every benchmark prints its figures."""

import statistics


def p95(times: list[float]) -> float:
    return statistics.quantiles(times, n=20, method="inclusive")[-1]


def print_comparison(title: str, baseline: tuple[str, list[float]], measured: tuple[str, list[float]]) -> None:
    print(f"\n{title}\n{'in ms':26}{'median':>8}{'p95':>8}{'min':>8}{'max':>8}")
    for name, times in (baseline, measured):
        figures = (statistics.median(times), p95(times), min(times), max(times))
        print(f"{name:26}" + "".join(f"{figure * 1000:8.1f}" for figure in figures))
    print(f"Ratio of medians: {statistics.median(measured[1]) / statistics.median(baseline[1]):.2f}")
