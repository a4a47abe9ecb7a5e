"""Checking every displayed equation of a manuscript."""

from collections.abc import Iterator, Mapping
from os import PathLike

from sympy import Basic

from nbsym.algebra.symbols import checked_size
from nbsym.analyses.inputs.documents import parts_of
from nbsym.analyses.inputs.own_model import Assume, Define, Using, is_manuscript, listed_lines
from nbsym.analyses.progress import progress
from nbsym.data.options import one_or_many
from nbsym.errors import InputError
from nbsym.manuscripts.documents.stream import Directive, Display, Part
from nbsym.manuscripts.judging import judged
from nbsym.notation.limits import check_length
from nbsym.notation.tex.macros.expander import expanded_formula
from nbsym.notation.tex.tokens import Token
from nbsym.notation.text import to_text
from nbsym.report.manuscripts import ManuscriptReport


def check(
    path: str | PathLike[str],
    k: int | None = None,
    *,
    notation: str | None = None,
    define: Define = (),
    assume: Assume = (),
    using: Using = None,
) -> ManuscriptReport:
    r"""Prove or refute each displayed equation of a LaTeX, Sweave, Quarto, R Markdown, Markdown or Word file.

    `k` pins the number of stages. `notation` is "nbsym", "standard" or "none"; by default the symbols choose.
    `define`, `assume` and the definitions in the file `using` hold from the start of the manuscript.

    The result prints its problems; `.to_text(all=True)` lists everything. It has `.status`, `.counts`,
    `.to_dict()` and `.equations`, each with `.file`, `.line`, `.label`, `.status`, `.k`, `.witness` and `.links`.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     paper = pathlib.Path(folder, "paper.tex")
    ...     _ = paper.write_text(r"\[ \mathrm{FP} = \rho_0 (1 - \tau_{00}) \] \[ \mathrm{FP} = \rho_0 \tau_{10} \]")
    ...     [(equation.status, equation.k) for equation in check(paper).equations]
    [('proved', None), ('refuted', 3)]
    """
    stages = None if k is None else checked_size(k)
    parts, given = parts_of(path), list(_given(define, assume, using))
    with progress("Checking", sum(isinstance(part, Display) for part in parts)) as advance:
        checked = judged(parts, k=stages, notation=notation, given=given, after_display=lambda: advance(1))
    return ManuscriptReport(**vars(checked))


def _given(define: Define, assume: Assume, using: Using) -> Iterator[Part]:
    """The options, as the directives that would say the same."""
    if using is not None and is_manuscript(using):
        yield from parts_of(using)
    elif using is not None:
        for number, line in listed_lines(using):
            yield _directive(line if line.startswith("assume ") else _definition(line), str(using), number)
    for source in define.items() if isinstance(define, Mapping) else one_or_many(define):
        yield _directive(_definition(source), "define")
    for claim in one_or_many(assume):
        yield _directive(f"assume {_text(claim)}", "assume")


def _definition(source: object) -> str:
    if isinstance(source, tuple):
        return " := ".join(map(_text, source))
    text = _text(source)
    return text if ":=" in text else text.replace("==", "=", 1).replace("=", ":=", 1)


def _text(source: object) -> str:
    if not isinstance(source, str | Basic | int | float):
        raise InputError(f"A definition or an assumption is text or a SymPy expression; got {source!r:.60}.")
    return to_text(source) if isinstance(source, Basic) else str(source)


def _directive(text: str, file: str, line: int = 0) -> Directive:
    check_length(text)
    return Directive(file, line, text, tuple(Token(token.text, line) for token in expanded_formula(text)))
