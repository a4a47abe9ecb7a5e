"""Reading Word's files through pandoc. A place in one is the number of its paragraph."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbsym.errors import InputError
from nbsym.manuscripts.documents.collecting import DIRECTIVE, Collector
from nbsym.manuscripts.documents.files import MAX_CHARACTERS, Source
from nbsym.manuscripts.documents.gathering import GatheredFormula
from nbsym.manuscripts.documents.latex import LatexReader
from nbsym.manuscripts.documents.pandoc import pandoc

_PARAGRAPHS = {"Para": "paragraph", "Plain": "item", "Header": "section"}
_EQUATION_NUMBER = re.compile(r"[\s.,;]*(\(?[A-Z]?[0-9.]+[a-z]?\)?)?\s*")
_NUMBER_INSIDE = re.compile(  # after Word's own mark, in text, or after a wide space
    r"(?:\\#|\\text\{|(?:\\q?quad\s*){1,20}+|(?:\\[ ,;]\s*){2,200}+)(?:[\s~]|\\ )*+"
    r"(?:\\left)?\(\s*([A-Z]?[0-9.]+[a-z]?)\s*(?:\\right)?\)"
    r"\}?(?=\s*(?:$|\\\\|\\end))"
)
_STACK = re.compile(r"\\begin\{(matrix|array)\}(?:\{[lcr]{1,2}\})?((?=.*=).*)\\end\{\1\}")


def read_word(path: Path, parts: Collector, latex: LatexReader) -> None:
    pictures = _equation_objects(path)
    paragraphs = list(_paragraphs(_converted(path)["blocks"]))
    # One line of text for each paragraph, so that lines are paragraphs.
    lines = ["".join(text for _, text in runs) for _, runs in paragraphs]
    parts.source = Source(str(path), "\n".join(lines))
    if pictures:
        reason = (
            f"{pictures} of the equations are MathType or Equation Editor objects, which cannot be read. "
            "Convert them to Word's own equations."
        )
        parts.display(GatheredFormula("", fault=reason), 0, 0)
    at = 0
    for (kind, runs), line in zip(paragraphs, lines, strict=True):
        parts.divide(kind, at)
        if DIRECTIVE.fullmatch(line):
            latex.directive(line, at)
        else:
            _read_paragraph(runs, at, parts, latex)
        at += len(line) + 1


def _read_paragraph(runs: list[tuple[str, str]], at: int, parts: Collector, latex: LatexReader) -> None:
    # Word makes an equation inline as soon as a number or a full stop is typed beside it.
    words = "".join(text for kind, text in runs if kind == "text")
    stands_alone = _EQUATION_NUMBER.fullmatch(words) and sum(kind != "text" for kind, _ in runs) == 1
    for kind, text in runs:
        if kind == "text":
            parts.words(text, at)
        elif kind == "DisplayMath" or (stands_alone and re.search(r"[=<>]|\\[lg]eq", text)):
            number = _NUMBER_INSIDE.search(text)
            formula = latex.formula(_as_rows(_NUMBER_INSIDE.sub("", text)), at)
            formula.tokens = [token._replace(at=at) for token in formula.tokens]
            parts.display(formula, at, at + len(text), number[1] if number else None)
        else:
            parts.inline(latex.formula(text, at), at)
        at += len(text)


def _as_rows(text: str) -> str:
    """Pandoc gives Word's stack of equations as a matrix."""
    stack = _STACK.fullmatch(text.strip())
    if not stack or r"\begin" in stack[2] or any(row.count("&") > 1 for row in stack[2].split("\\\\")):
        return text
    return r"\begin{align}" + re.sub(r"\\text\{(?:[\s~]|\\ )*\}", "", stack[2]) + r"\end{align}"


def _equation_objects(path: Path) -> int:
    try:
        with zipfile.ZipFile(path) as archive:
            if (
                sum(item.file_size for item in archive.infolist() if item.filename.endswith(".xml"))
                > 5 * MAX_CHARACTERS
            ):
                raise InputError(
                    f"{path} holds over {5 * MAX_CHARACTERS:,} bytes of text. Check it a chapter at a time."
                )
            return archive.read("word/document.xml").count(b'ProgID="Equation.')
    except (zipfile.BadZipFile, KeyError, OSError, EOFError, zlib.error, NotImplementedError, RuntimeError):
        raise InputError(
            f"{path} is not a Word document, or is damaged or encrypted. Save it again as .docx."
        ) from None


def _converted(path: Path) -> Any:
    return json.loads(pandoc(["--from=docx", "--to=json", str(path.absolute())], f"read {path}"))


def _paragraphs(node: Any) -> Iterator[tuple[Any, list[tuple[str, str]]]]:
    """Each paragraph's kind of break and its runs. Footnotes follow their paragraph."""
    if isinstance(node, dict) and node.get("t") in _PARAGRAPHS:
        notes: list[Any] = []
        yield _PARAGRAPHS[node["t"]], list(_runs(node["c"], notes))
        yield from _paragraphs(notes)
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _paragraphs(child)


def _runs(node: Any, notes: list[Any]) -> Iterator[tuple[str, str]]:
    if isinstance(node, list):
        for child in node:
            yield from _runs(child, notes)
    elif not isinstance(node, dict):
        return
    elif node.get("t") in ("Str", "Space", "SoftBreak", "LineBreak"):
        yield "text", node.get("c", " ")
    elif node.get("t") == "Math":
        yield node["c"][0]["t"], node["c"][1].replace("\n", " ")
    elif node.get("t") == "Note":
        notes.append(node["c"])
    else:
        yield from _runs(node.get("c"), notes)
