"""From a manuscript's path to its parts."""

from functools import partial
from os import PathLike

from nbsym.data.decoding import check_readable, read_text
from nbsym.errors import InputError
from nbsym.manuscripts.documents.formats import read_document
from nbsym.manuscripts.documents.stream import Part

MAX_BYTES = 2 * 1024**2  # of each file of text


def parts_of(path: str | PathLike[str]) -> list[Part]:
    if not isinstance(path, str | PathLike):
        raise InputError(f"Give the path of a manuscript, such as 'paper.tex'; got {path!r:.60}.")
    return read_document(check_readable(path), partial(read_text, max_bytes=MAX_BYTES))
