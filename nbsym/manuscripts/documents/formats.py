"""Choosing the reader for a file."""

from collections.abc import Callable
from pathlib import Path

from nbsym.errors import InputError
from nbsym.manuscripts.documents.collecting import Collector
from nbsym.manuscripts.documents.files import Files
from nbsym.manuscripts.documents.latex import LatexReader
from nbsym.manuscripts.documents.markdown import MARKDOWN, MarkdownReader
from nbsym.manuscripts.documents.stream import Part
from nbsym.manuscripts.documents.word import read_word

_SOURCES = "Give the .tex, .Rnw, .qmd, .Rmd, .md or .docx file"
_REFUSED = {
    **dict.fromkeys((".pdf", ".html", ".htm", ".dvi", ".ps"), f"{_SOURCES} that it was made from."),
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), "Save it as .docx."),
    ".ipynb": "Export it as Markdown.",
    ".lyx": "Export it as LaTeX.",
}


def read_document(path: Path, read: Callable[[Path], str]) -> list[Part]:
    """The parts of a document and of those that it includes. `read` gives the text of a file."""
    suffix = path.suffix.lower()
    if suffix in _REFUSED:
        raise InputError(f"{path} is not in a format that can be read. {_REFUSED[suffix]}")
    files, parts = Files(path, read), Collector()
    latex = LatexReader(files, parts)
    if suffix == ".docx":
        read_word(path, parts, latex)
    elif suffix in MARKDOWN:
        MarkdownReader(files, parts, latex).read_main(path)
    else:
        latex.read_file(path)
    return parts.finished()
