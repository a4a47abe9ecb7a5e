"""Checking every displayed equation of a manuscript."""

import os
from os import PathLike
from pathlib import Path

from nbsym.algebra.symbols import checked_size
from nbsym.data.decoding import read_text
from nbsym.errors import InputError
from nbsym.manuscripts.judging import judged
from nbsym.manuscripts.report import CheckedManuscript
from nbsym.manuscripts.source import Scanner, Source

MAX_BYTES = 2 * 1024**2


def check(path: str | PathLike[str], k: int | None = None) -> CheckedManuscript:
    r"""Prove or refute each displayed equation of a LaTeX file, for every number of stages or for `k`.

    The result has `.equations`, each with `.line`, `.label`, `.status`, `.k` and `.witness`, and `.to_dict()`.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     paper = pathlib.Path(folder, "paper.tex")
    ...     _ = paper.write_text(r"\[ \mathrm{FP} = \rho_0 (1 - \tau_{00}) \] \[ \mathrm{FP} = \rho_0 \tau_{10} \]")
    ...     [(equation.status, equation.k) for equation in check(paper).equations]
    [('proved', None), ('refuted', 3)]
    """
    if not isinstance(path, str | PathLike):
        raise InputError(f"check takes the path of a .tex file; got {path!r:.60}.")
    stages, main = None if k is None else checked_size(k), Path(path)
    if main.suffix.lower() in (".pdf", ".doc", ".docx", ".odt", ".rtf"):
        raise InputError(f"{main} is not LaTeX source. Give the .tex file.")

    def include(name: str) -> Source | None:
        file = main.parent / (name if name.endswith(".tex") else f"{name}.tex")
        return _source(file) if os.path.isfile(file) else None

    scanner = Scanner(stages, include)
    entries = list(scanner.entries(_source(main)))
    return CheckedManuscript(judged(entries), tuple(scanner.notes))


def _source(path: Path) -> Source:
    return Source(str(path), read_text(path, max_bytes=MAX_BYTES))
