"""The one reader of subject-level data."""

import hashlib
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from nbsym.data.checks import refuse_reading
from nbsym.data.dataset import Dataset
from nbsym.data.decoding import decode, read_bytes
from nbsym.data.readers.body import dataset_under
from nbsym.data.readers.delimited import text_grid
from nbsym.data.readers.frames import memory_dataset
from nbsym.data.readers.header import separator_and_header
from nbsym.data.readers.statistical import R_SUFFIXES, STATISTICAL_FORMATS, r_dataset, statistical_dataset
from nbsym.data.readers.workbooks import SheetName, is_workbook, sheet_and_header, worksheets
from nbsym.data.spelling import comma_separated, stated_decimals
from nbsym.errors import InputError


def read_subjects(
    data: Any,
    columns: Sequence[str],
    *,
    sheet: SheetName = None,
    decimal: str | None = None,
    encoding: str | None = None,
    column_names: str | Sequence[str] | None = None,
) -> Dataset:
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
    if isinstance(data, str | PathLike):
        path, content = Path(data), read_bytes(data)
        dataset = _file_dataset(path, content, columns, sheet, encoding, names)
        dataset.path, dataset.file_hash = path, hashlib.sha256(content).hexdigest()
    else:
        refuse_reading("the data in memory", sheet=sheet, encoding=encoding, column_names=names)
        dataset = memory_dataset(data)
    if not dataset:
        raise InputError(f"{dataset.path or 'The data'} has no rows of subjects.")
    if decimal is not None:
        dataset.decimals = stated_decimals(decimal)
    dataset.load(columns)
    return dataset


def _file_dataset(
    path: Path,
    content: bytes,
    columns: Sequence[str],
    sheet: SheetName,
    encoding: str | None,
    names: list[str] | None,
) -> Dataset:
    where, suffix = str(path), path.suffix.lower()
    if is_workbook(path):
        refuse_reading(path, encoding=encoding)
        grid, header = sheet_and_header(worksheets(content, sheet, where), columns, where, names)
        return dataset_under(header, grid, columns[0])
    if suffix in R_SUFFIXES:
        refuse_reading(path, encoding=encoding, column_names=names)
        return r_dataset(path, columns[0], sheet)
    refuse_reading(path, sheet=sheet)
    if suffix in STATISTICAL_FORMATS:
        refuse_reading(path, column_names=names)
        return statistical_dataset(path, encoding)
    text = decode(content, path, encoding)
    separator, header = separator_and_header(text, columns, where, names)
    return dataset_under(header, text_grid(text, separator, where), columns[0])
