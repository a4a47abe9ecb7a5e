"""The one reader of subject-level data."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from nbsym.data.decoding import decode, read_bytes
from nbsym.data.delimited import delimited_source
from nbsym.data.frames import frame_source, is_frame, mapping_source
from nbsym.data.sheet import Sheet
from nbsym.data.statistical import is_statistical, statistical_source
from nbsym.data.workbooks import SheetName, is_workbook, refuse_sheet, workbook_source
from nbsym.errors import InputError


def read_subjects(
    source: Any,
    columns: Sequence[str],
    *,
    sheet: SheetName = None,
    decimal: str | None = None,
    encoding: str | None = None,
    column_names: Sequence[str] | None = None,
) -> Sheet:
    """A table with one row for each subject, from a path, a DataFrame or a mapping of names to arrays.

    The header is the first row that holds columns[0], and every name in `columns` must be in it. Other
    columns can be asked for later.
    """
    columns = [str(column) for column in columns]
    if not all(column.strip() for column in columns):
        raise InputError("A column's name is empty; give the name that stands in the header.")
    if isinstance(source, str | PathLike):
        table = _read_file(Path(source), columns, sheet)
    elif is_frame(source) or isinstance(source, Mapping):
        refuse_sheet(sheet, "the data")
        table = Sheet(frame_source(source) if is_frame(source) else mapping_source(source))
    else:
        raise InputError(
            f"The data must be a path, a pandas DataFrame or a dict of columns; got a {type(source).__name__}."
        )
    if not len(table):
        raise InputError(f"{table.path or 'The data'} has no rows of subjects.")
    table.load(columns)
    return table


def _read_file(path: Path, columns: Sequence[str], sheet: SheetName) -> Sheet:
    content = read_bytes(path)
    if is_workbook(path):
        return Sheet(workbook_source(content, columns, sheet, str(path)), path, content)
    refuse_sheet(sheet, path)
    if is_statistical(path):
        return Sheet(statistical_source(path), path, content)
    return Sheet(delimited_source(decode(content, path), columns, str(path)), path, content)
