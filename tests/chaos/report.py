"""The table, in Markdown, with a column for each way of running."""

from tests.chaos.checker import PROPERTIES
from tests.chaos.plan import KINDS

MAX_LISTED = 20


def print_report(outcomes):
    def section(title, columns):
        print(f"\n| {title} | {' | '.join(outcomes)} |\n|{'---|' * (len(outcomes) + 1)}")
        for row in dict.fromkeys(row for column in columns for row in column):
            print(f"| {row} | {' | '.join(str(column.get(row, '–')) for column in columns)} |")

    each = outcomes.values()
    section(
        "Faults", [{kind.name: one.faults[kind.name] for kind in KINDS} | {"all": one.faults.total()} for one in each]
    )
    section("Totals", [_totals(one) for one in each])
    section("MiB, the least in each third", [_memory(one) for one in each])
    section("Property", [{name: _verdict(one.violations[name]) for name in PROPERTIES} for one in each])
    section("Planted", [{name: "named" if named else "MISSED" for name, named in one.plants.items()} for one in each])
    for way, outcome in outcomes.items():
        for found in outcome.violations.values():
            for violation in found[:MAX_LISTED]:
                print(f"{way}: {violation}")


def _totals(outcome):
    return {
        f"{what}: {how}": number for what, counts in outcome.totals.items() for how, number in sorted(counts.items())
    }


def _memory(outcome):
    return {name: ", ".join(f"{floor:.0f}" for floor in floors) for name, floors in outcome.memory.items()}


def _verdict(found):
    return f"VIOLATED {len(found)} times" if found else "holds"
