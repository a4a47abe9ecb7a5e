"""Formulas as SymPy expressions, derivations, LaTeX and code."""

from collections.abc import Iterable, Mapping
from math import inf
from numbers import Real
from os import PathLike
from pathlib import Path

from sympy import Basic, Expr, ImmutableMatrix, Indexed, MatrixBase, S, Symbol

from nbsym.algebra import gradients
from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.forms import derivation, literature_form, names_in, resolve
from nbsym.algebra.matrices import MATRICES, TESTS, under_test
from nbsym.algebra.sums import at_size
from nbsym.algebra.symbols import checked_size, n_results
from nbsym.analyses.inputs.formulas import Formula, each, read_formula, read_value
from nbsym.errors import InputError, require_choice, suggestion
from nbsym.notation.derivations import Derivation, equation
from nbsym.notation.latex import LatexPrinter, to_latex
from nbsym.notation.layout import COLUMN
from nbsym.notation.nodes import replaced
from nbsym.notation.reading import evaluated, read
from nbsym.notation.spelling import checked_renaming
from nbsym.notation.tables import grid_latex, grid_of

_NARROWEST = 20


def _stages(k: int | None) -> int | None:
    return None if k is None else checked_size(k)


def _finite(expr: Expr, where: str) -> Expr:
    if not expr.atoms().isdisjoint({S.ComplexInfinity, S.NaN}):
        raise InputError(f"The formula divides by zero {where}.")
    return expr


def quantities() -> dict[str, str]:
    """The name of each quantity in the catalogue, with what it means.

    >>> quantities()["gplr"]
    'generalized positive likelihood ratio'
    """
    return {name: entry.meaning for name, entry in CATALOGUE.items()}


def parse(source: Formula) -> Basic:
    r"""A formula or claim, plain or LaTeX, as a SymPy object. The catalogue's names stay symbols.

    >>> parse(r"\mathrm{TP} - r \rho_0 (1 - \tau_{00})") == parse("tp - r*rho[0]*(1 - tau[0, 0])")
    True
    """
    return evaluated(read(source))


def formula(name: Formula, k: int | None = None, m: int | None = None) -> Expr:
    """A quantity or a formula in the model's symbols alone, for `k` stages and `m` test results.

    With `k=None` the number of stages stays symbolic.

    >>> formula("fn")
    Sum(rho[i]*tau[0, i], (i, 1, k - 1))
    >>> formula("fn/tn", k=2)
    rho[1]*tau[0, 1]/(rho[0]*tau[0, 0])
    """
    expr, stages = read_value(name), _stages(k)
    if m is not None:
        if stages is None:
            raise InputError("m, the number of test results, needs a given number of stages. Give k too.")
        m = checked_size(m, "m")
        if m != stages and (square := [used for used in names_in(expr) if CATALOGUE[used].square_only]):
            raise InputError(f"{square[0]} needs one result for each stage; got m = {m} and k = {stages}.")
    return _finite(at_size(resolve(expr), stages, m), "everywhere" if stages is None else f"at k = {stages}")


def derive(name: str, k: int | None = None) -> Derivation:
    """The steps from the matrices to a quantity's formula. It prints as text and renders in Jupyter.

    >>> print(derive("r_upper", k=2))
    r_upper: the r above which never treating beats the test
    1. Set net benefit over never treating to zero
       tp - r_upper*fp = 0
    2. Solve
       r_upper = tp/fp
    3. Write it out
       r_upper = rho[1]*tau[1, 1]/(rho[0]*(1 - tau[0, 0]))
    """
    if not isinstance(name, str):
        raise InputError(f"derive takes the name of a quantity, such as 'gplr'; got {name!r}.")
    return Derivation(name, _stages(k), tuple(derivation(name, _stages(k))))


def matrix(name: str, k: int, m: int | None = None) -> ImmutableMatrix:
    """One of the model's matrices, with `m` test results in rows and `k` true stages in columns.

    >>> matrix("utility_rule_in", k=3).tolist()
    [[r, 0, 0], [0, 1, 1], [0, 1, 1]]
    """
    require_choice("The matrix", name, MATRICES)
    return MATRICES[name].explicit(checked_size(k), None if m is None else checked_size(m, "m"))


def latex(
    source: Formula | MatrixBase,
    k: int | None = None,
    *,
    symbols: Mapping[str, str] | None = None,
    left_side: bool = False,
    width: float | None = COLUMN,
) -> str:
    r"""LaTeX for math mode: of a quantity or matrix by name, of a formula or claim, or of a SymPy matrix.

    `symbols` renames symbols, and `left_side` puts a quantity's own symbol first. What is wider than `width`
    em is broken across lines; `width=None` never breaks.

    >>> print(latex("gplr", k=3))
    \frac{W_1 (\tau_{11} + \tau_{21}) + W_2 (\tau_{12} + \tau_{22})}{1 - \tau_{00}}
    >>> print(latex("fp", left_side=True, symbols={"rho": r"\pi"}))
    \mathrm{FP} = \pi_0 (1 - \tau_{00})
    """
    stages = _stages(k)
    if width is not None and not (isinstance(width, Real) and width >= _NARROWEST):
        raise InputError(f"width is in em and must be at least {_NARROWEST}, or None; got {width!r}.")
    if isinstance(source, str) and source in MATRICES:
        table = grid_latex(
            grid_of(MATRICES[source].entry, stages), LatexPrinter(checked_renaming(symbols)), width or inf
        )
        return f"{MATRICES[source].latex} = {table}" if left_side else table
    tree = source if isinstance(source, MatrixBase) else read_formula(source)
    is_named = isinstance(source, str) and source.strip() in CATALOGUE
    if left_side and not is_named:
        raise InputError("left_side applies to a name from the catalogue. For a formula, write 'x = ...'.")
    if isinstance(tree, MatrixBase):
        if stages not in (None, tree.cols):
            raise InputError(f"The matrix has {tree.cols} columns, one for each stage, but k is {stages}.")
        printer = LatexPrinter(checked_renaming(symbols, (symbol.name for symbol in tree.atoms(Symbol))))
        return grid_latex(grid_of(lambda *at: tree[at], tree.cols, tree.rows), printer, width or inf)
    if is_named:
        right = at_size(literature_form(tree.name), stages)
        return to_latex(equation(tree, right) if left_side else right, symbols=symbols, width=width)
    if stages is not None:
        return to_latex(
            _finite(at_size(evaluated(tree), stages), f"at k = {stages}"), symbols=symbols, width=width
        )
    square = replaced(tree, {n_results: Symbol("k")}.get)
    return to_latex(square, symbols=symbols, width=width, as_typed=isinstance(source, str))


def listed_names(names: str | Iterable[str] | None) -> list[str]:
    """Names of quantities and matrices, checked; all of them for `None`."""
    known = [*MATRICES, *CATALOGUE]
    chosen = known if names is None else each(names)
    for name in chosen:
        if name not in known:
            raise InputError(
                f"{name!r} is not in the catalogue.{suggestion(str(name), known)} `nbsym derive` lists it."
            )
    return list(dict.fromkeys(chosen))


def document(
    path: str | PathLike[str],
    k: int | None = None,
    names: str | Iterable[str] | None = None,
    *,
    symbols: Mapping[str, str] | None = None,
) -> Path:
    """Write a LaTeX appendix that derives the named quantities and shows the named matrices, or all of them.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     document(f"{folder}/appendix.tex", k=3, names=["yield", "gplr"]).name
    'appendix.tex'
    """
    from nbsym.data.writing import write_atomically
    from nbsym.notation.appendix import appendix

    chosen, stages = listed_names(names), _stages(k)
    if Path(path).suffix.lower() != ".tex":
        raise InputError(f"The appendix is LaTeX source, so its name must end in .tex; got {str(path)!r}.")
    derivations = [derive(name, stages) for name in chosen if name in CATALOGUE]
    matrices = [name for name in chosen if name in MATRICES]
    return write_atomically(path, appendix(derivations, matrices, stages, checked_renaming(symbols)))


def substitute_test(formula: Formula, test: str, k: int | None = None) -> Expr:
    """A formula's value for the "perfect", "never_treat", "always_treat" or "random" test.

    >>> substitute_test("rnb_rule_in", "perfect")
    1
    """
    require_choice("The test", test, TESTS)
    stages = _stages(k)
    expr = resolve(read_value(formula))
    value = under_test(at_size(expr, stages), test)
    return _finite(value, f"for the {test.replace('_', '-')} test")


def export(
    formulas: Formula | Iterable[Formula] | Mapping[str, Formula], language: str, k: int | None = None
) -> str:
    """Source code in "r", "python" or "javascript", with one standalone function for each formula.

    A quantity's function has its name. Name the others by giving a mapping.

    >>> print(export({"odds_after": "prior_odds*gplr"}, "python"))  # doctest: +ELLIPSIS
    # Generated by nbsym...
    def odds_after(tau, rho):
    ...
    """
    from nbsym.notation.code import standalone

    if isinstance(formulas, Mapping):
        named = {str(name): read_value(source) for name, source in formulas.items()}
    else:
        values = map(read_value, each(formulas))
        named = {str(v) if str(v) in CATALOGUE else f"formula_{at}": v for at, v in enumerate(values, 1)}
    if not named:
        raise InputError("There is nothing to export. Give at least one name or formula.")
    return standalone(named, language.lower() if isinstance(language, str) else language, _stages(k))


def gradient(formula: Formula, k: int) -> dict[Indexed, Expr]:
    """The partial derivative of a formula in each entry of tau and rho.

    >>> gradient("tn", k=2)[parse("tau[0, 0]")]
    rho[0]
    """
    return gradients.gradient(read_value(formula), checked_size(k))


def delta_variance(formula: Formula, k: int) -> Expr:
    """The large-sample variance of a formula when stage d has n[d] subjects and the prevalences are known.

    >>> delta_variance("specificity", k=2)
    (-tau[0, 0]**2 + tau[0, 0])/n[0]
    """
    return gradients.delta_variance(read_value(formula), checked_size(k))
