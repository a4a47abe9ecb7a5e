"""A table as CSV, with numbers at full precision."""

import csv
import io
import math
import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

from nbsym.data.dataset import Dataset
from nbsym.data.spelling import shown
from nbsym.report.formats.cells import flattened, printable
from nbsym.report.summary import Table

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def table_csv(table: Table) -> str:
    header, rows = flattened(table)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_field, header))
    writer.writerows(map(_field, row) for row in rows)
    return text.getvalue()


def copy_with_column(dataset: Dataset, name: str, added: Sequence[str | None], separator: str) -> str:
    """The table with one more column. The cells of a text file stay exactly as they were."""
    fields = {cell: _field(cell) for cell in set(added)}
    columns = [
        chain([heading], cells) if dataset.separator else map(_copied, chain([heading], _typed(cells)))
        for heading, cells in zip(dataset.names, dataset.load_all(), strict=True)
        if heading or any(map(shown, cells))
    ]
    text = io.StringIO()
    rows = zip(*columns, chain([_field(name)], map(fields.__getitem__, added)), strict=True)
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _typed(cells: Any) -> Any:
    """A Series would hand out its 4-byte floats widened, and 5.1 as 5.0999999."""
    return cells.to_numpy() if hasattr(cells, "iloc") and cells.dtype == "float32" else cells


def _copied(cell: object) -> str:
    if isinstance(cell, str):
        return _field(cell)
    return "" if (text := shown(cell)) in ("nan", "<NA>", "NaT") else text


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
