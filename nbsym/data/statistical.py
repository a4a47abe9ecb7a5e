"""SPSS, Stata and SAS files, with their value labels."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from nbsym.data.frames import frame_source
from nbsym.data.sheet import Source
from nbsym.errors import InputError

_FORMATS = {
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".dta": ("Stata", "read_dta"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}


def is_statistical(path: Path) -> bool:
    return path.suffix.lower() in _FORMATS


def statistical_source(path: Path) -> Source:
    """Values that the file declares missing are missing; labelled values keep their codes."""
    program, reader = _FORMATS[path.suffix.lower()]
    frame, about = _read(reader, path, program)
    labels = _sas_labels(path, about) if program == "SAS" else about.variable_value_labels
    return replace(frame_source(frame), place=lambda position: f"row {position + 1}", value_labels=labels)


def _sas_labels(path: Path, about: Any) -> dict[str, Any]:
    """SAS keeps value labels in a catalogue beside the data."""
    for catalogue in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")):
        if catalogue.is_file():
            formats = _read("read_sas7bcat", catalogue, "SAS")[1].value_labels
            return {name: formats[used] for name, used in about.variable_to_label.items() if used in formats}
    return {}


def _read(reader: str, path: Path, program: str) -> tuple[Any, Any]:
    import pyreadstat

    try:
        return getattr(pyreadstat, reader)(str(path))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise InputError(
            f"{path} cannot be read as a file of {program} ({error}). Save it again, or export it as CSV."
        ) from None
