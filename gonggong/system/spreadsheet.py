"""CSV for people to open in a spreadsheet."""

import csv
from collections.abc import Iterable, Sequence

from django.http import HttpResponse

FORMULA_STARTS = tuple("=+-@＝＋－＠")


def spreadsheet(name: str, rows: Iterable[Sequence[object]]) -> HttpResponse:
    response = HttpResponse(content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = f'attachment; filename="{name}.csv"'
    response.write("\ufeff")  # without it Excel garbles Chinese
    csv.writer(response, quoting=csv.QUOTE_ALL).writerows(map(_as_text, row) for row in rows)
    return response


def _as_text(cell: object) -> object:
    could_be_formula = isinstance(cell, str) and (cell[:1].isspace() or cell.startswith(FORMULA_STARTS))
    return f"'{cell}" if could_be_formula else cell
