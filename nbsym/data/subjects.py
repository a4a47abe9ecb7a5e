"""The one reader of subject-level data."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from nbsym.data.checks import refuse_reading
from nbsym.data.decoding import decode, read_bytes
from nbsym.data.delimited import delimited_source
from nbsym.data.frames import memory_source
from nbsym.data.sheet import Sheet, Source
from nbsym.data.spelling import comma_separated, stated_decimals
from nbsym.data.statistical import is_r_file, is_statistical, r_source, statistical_source
from nbsym.data.workbooks import SheetName, is_workbook, workbook_source
from nbsym.errors import InputError


def read_subjects(
    data: Any,
    columns: Sequence[str],
    *,
    sheet: SheetName = None,
    decimal: str | None = None,
    encoding: str | None = None,
    column_names: str | Sequence[str] | None = None,
) -> Sheet:
    """A table with one row for each subject, from a path, a frame or a mapping of names to arrays.

    The header is the first row that holds columns[0], and every name in `columns` must be in it. Other
    columns can be asked for later.
    """
    columns = [str(column) for column in columns]
    if not all(column.strip() for column in columns):
        raise InputError("A column's name is empty; give the name that stands in the header.")
    if isinstance(column_names, str):
        column_names = comma_separated(column_names)
    names = None if column_names is None else [str(name) for name in column_names]
    path, content = None, b""
    if isinstance(data, str | PathLike):
        path, content = Path(data), read_bytes(data)
        source = _file_source(path, content, columns, sheet, encoding, names)
    else:
        refuse_reading("the data in memory", sheet=sheet, encoding=encoding, column_names=names)
        source = memory_source(data)
    if not source.rows:
        raise InputError(f"{path or 'The data'} has no rows of subjects.")
    if decimal is not None:
        source = replace(source, decimals=stated_decimals(decimal))
    table = Sheet(source, path, content)
    table.load(columns)
    return table


def _file_source(
    path: Path,
    content: bytes,
    columns: Sequence[str],
    sheet: SheetName,
    encoding: str | None,
    names: list[str] | None,
) -> Source:
    if is_workbook(path):
        refuse_reading(path, encoding=encoding)
        return workbook_source(content, columns, sheet, str(path), names)
    if is_r_file(path):
        refuse_reading(path, encoding=encoding, column_names=names)
        return r_source(path, columns[0], sheet)
    refuse_reading(path, sheet=sheet)
    if is_statistical(path):
        refuse_reading(path, column_names=names)
        return statistical_source(path, encoding)
    return delimited_source(decode(content, path, encoding), columns, str(path), names)
