"""Checking every displayed equation of a manuscript."""

from os import PathLike

from nbsym.algebra.symbols import checked_size
from nbsym.analyses.inputs.documents import parts_of
from nbsym.manuscripts.judging import judged
from nbsym.report.manuscripts import ManuscriptReport


def check(path: str | PathLike[str], k: int | None = None) -> ManuscriptReport:
    r"""Prove or refute each displayed equation of a LaTeX file, for every number of stages or for `k`.

    The result has `.equations`, each with `.line`, `.label`, `.status`, `.k` and `.witness`, and `.to_dict()`.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     paper = pathlib.Path(folder, "paper.tex")
    ...     _ = paper.write_text(r"\[ \mathrm{FP} = \rho_0 (1 - \tau_{00}) \] \[ \mathrm{FP} = \rho_0 \tau_{10} \]")
    ...     [(equation.status, equation.k) for equation in check(paper).equations]
    [('proved', None), ('refuted', 3)]
    """
    stages = None if k is None else checked_size(k)
    return ManuscriptReport(**vars(judged(parts_of(path), k=stages)))
