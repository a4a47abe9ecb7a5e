"""The files of SPSS, Stata, SAS and R, with their value labels."""

import re
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from nbsym.data.dataset import Dataset
from nbsym.data.decoding import decode
from nbsym.data.readers.frames import frame_dataset, is_frame, mapping_dataset
from nbsym.data.readers.workbooks import SheetName
from nbsym.data.spelling import name_key, quoted_list
from nbsym.errors import InputError

STATISTICAL_FORMATS = {
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".dta": ("Stata", "read_dta"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}
R_SUFFIXES = (".rds", ".rda", ".rdata")
_DATE_FORMAT = re.compile(r"DATE|TIME|YMD|YY|8601|^%-?[td]")
_WIDTH = re.compile(r"\d*\.?\d*$")


def statistical_dataset(path: Path, encoding: str | None) -> Dataset:
    """Values that the file declares missing are missing; labelled values keep their codes."""
    program, reader = STATISTICAL_FORMATS[path.suffix.lower()]
    # An XPT file names no encoding, so take its bytes and decode them as text.
    undeclared = reader == "read_xport"
    options = {"encoding": "iso-8859-1" if undeclared else encoding} if undeclared or encoding else {}
    columns, about = _read(reader, path, program, **options)
    for name, stored in about.readstat_variable_types.items():
        if stored == "string" and undeclared:
            texts = {
                text: text and decode(text.encode("latin-1"), path, encoding) for text in set(columns[name])
            }
            columns[name] = list(map(texts.get, columns[name]))
        elif stored != "string":
            with suppress(TypeError, ValueError):  # dates stay as they are
                columns[name] = np.array(columns[name], np.float32 if stored == "float" else np.float64)
    labels = _sas_labels(path, about) if program == "SAS" else about.variable_value_labels
    return replace(mapping_dataset(columns), place=_from_one, value_labels=labels)


def r_dataset(path: Path, stage: str, chosen: SheetName) -> Dataset:
    """The data frame that is `chosen`, or the only one that has the column `stage`."""
    import rdata

    dates = {kind: partial(_r_dates, unit=unit) for kind, unit in (("Date", "D"), ("POSIXct", "s"))}
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about classes such as a tibble's, which is read as a data frame
            parsed = rdata.parser.parse_file(path)
            found = rdata.conversion.convert(parsed, {**rdata.conversion.DEFAULT_CLASS_MAP, **dates})
    except Exception as error:  # the parser has no error of its own
        raise _unreadable(path, "R", error) from None
    objects = found if isinstance(found, dict) else {path.stem: found}
    frames = {str(name): frame for name, frame in objects.items() if is_frame(frame)}
    if not frames:
        raise InputError(f"{path} holds no data frame; save one with saveRDS(as.data.frame(...), file).")
    if chosen is None:
        names = [name for name in frames if name_key(stage) in map(name_key, frames[name].columns)]
    else:
        names = [name for name in frames if name == str(chosen)]
    if len(names) != 1 and (len(frames) > 1 or chosen is not None):
        raise InputError(f"The data frames in {path} are {quoted_list(frames)}; choose one with --sheet.")
    return replace(frame_dataset(frames[(names or [*frames])[0]]), place=_from_one, index=None)


def _r_dates(values: Any, attributes: Any, unit: str) -> Any:
    return (
        np.ma.filled(np.ma.asarray(values, dtype=float), np.nan).astype(f"datetime64[{unit}]").astype("M8[s]")
    )


def _from_one(row: int) -> str:
    return f"row {row + 1}"


def _sas_labels(path: Path, about: Any) -> dict[str, Any]:
    """SAS keeps value labels in a catalogue beside the data. A column names its format with a width."""
    for catalogue in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")):
        if catalogue.is_file():
            formats = _read("read_sas7bcat", catalogue, "SAS")[1].value_labels
            used = {name: _WIDTH.sub("", text) for name, text in about.variable_to_label.items()}
            return {name: formats[text] for name, text in used.items() if text in formats}
    return {}


def _read(reader: str, path: Path, program: str, **options: Any) -> tuple[Any, Any]:
    """The columns come as lists, since a data frame would cost the import of pandas."""
    import pyreadstat

    read = partial(getattr(pyreadstat, reader), str(path), output_format="dict", **options)
    try:
        try:
            return read()
        except OverflowError:  # an impossible date; as text, no date can pass for a marker
            columns, about = read(disable_datetime_conversion=True)
            for name, used in about.original_variable_types.items():
                if _DATE_FORMAT.search(used or ""):
                    columns[name] = [None if day is None else f"{day:.15g} ({used})" for day in columns[name]]
            return columns, about
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError) as error:
        raise _unreadable(path, program, error) from None


def _unreadable(path: Path, program: str, error: Exception) -> InputError:
    coded = "codec" in str(error) or "encoding" in str(error)
    fix = "Name its encoding with --encoding" if coded and program != "R" else "Save it again"
    return InputError(f"{path} cannot be read as a file of {program} ({error}). {fix}, or export it as CSV.")
