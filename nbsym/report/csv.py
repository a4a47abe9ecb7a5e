"""A table as CSV, with numbers at full precision."""

import csv
import io
import math
import re

from nbsym.report.cells import flattened, printable
from nbsym.report.summary import Table

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def table_csv(table: Table) -> str:
    header, rows = flattened(table)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_field, header))
    writer.writerows(map(_field, row) for row in rows)
    return text.getvalue()


def _field(cell: str | float | None) -> str:
    if isinstance(cell, str):
        text = printable(cell)
        # A spreadsheet would run such text as a formula; the apostrophe keeps it text.
        runs = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
        return "'" + text if runs else text
    if cell is None or math.isnan(cell):
        return ""
    if math.isinf(cell):
        return "Inf" if cell > 0 else "-Inf"
    return str(cell)
