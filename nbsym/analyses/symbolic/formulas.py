"""Formulas as SymPy expressions, derivations, LaTeX and code."""

from collections.abc import Iterable, Mapping
from math import inf
from numbers import Real
from typing import Literal, get_args

from sympy import Basic, Expr, ImmutableMatrix, MatrixBase, S, Symbol

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.forms import names_in, resolve
from nbsym.algebra.matrices import MATRICES, TESTS, under_test
from nbsym.algebra.model import Model
from nbsym.algebra.roles import roles_of
from nbsym.algebra.sums import at_size
from nbsym.algebra.symbols import checked_size, n_results
from nbsym.algebra.symbols import k as k_symbol
from nbsym.analyses.inputs.formulas import Formula, each, own_names, read_formula, read_value
from nbsym.analyses.inputs.own_model import Assume, Define, Using, own_model
from nbsym.errors import InputError, require_choice
from nbsym.notation.calculus import Prevalences
from nbsym.notation.cases import computable
from nbsym.notation.derivations import Derivation, equation
from nbsym.notation.latex import printer_for, to_latex
from nbsym.notation.layout import COLUMN
from nbsym.notation.nodes import replaced
from nbsym.notation.reading import evaluated, read
from nbsym.notation.staging import at_own_size, from_stages, in_own_arrays, in_stages, oriented, roles_in
from nbsym.notation.tables import Grid, grid_latex, grid_of
from nbsym.notation.working import Working

_NARROWEST = 20


def optional_size(k: int | None) -> int | None:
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


def formula(
    name: Formula,
    k: int | None = None,
    m: int | None = None,
    *,
    define: Define = (),
    assume: Assume = (),
    using: Using = None,
) -> Expr:
    """A quantity or a formula in the k-stage model's symbols alone, for `k` stages and `m` test results.

    With `k=None` the number of stages stays symbolic. Indices start at 0, whatever a manuscript does.

    >>> formula("fn")
    Sum(rho[i]*tau[0, i], (i, 1, k - 1))
    >>> formula("fn/tn", k=2)
    rho[1]*tau[0, 1]/(rho[0]*tau[0, 0])
    """
    model, stages = own_model(define, assume, using), optional_size(k)
    expr = in_stages(read_value(name, model), model, stages)
    if m is not None:
        if stages is None:
            raise InputError("m, the number of test results, needs a given number of stages. Give k too.")
        m = checked_size(m, "m")
        if m != stages and (square := [used for used in names_in(expr) if CATALOGUE[used].square_only]):
            raise InputError(f"{square[0]} needs one result for each stage; got m = {m} and k = {stages}.")
    return _finite(at_size(resolve(expr), stages, m), "everywhere" if stages is None else f"at k = {stages}")


def derive(
    name: Formula,
    k: int | None = None,
    *,
    what: Literal["formula", "gradient", "variance", "cuts"] = "formula",
    prevalence: Prevalences | None = None,
    define: Define = (),
    assume: Assume = (),
    using: Using = None,
) -> Derivation:
    """The steps to a quantity's formula. It prints as text and renders in Jupyter.

    `what` asks instead for its "gradient", its "variance" (see `delta_variance` for `prevalence`), or the
    first-order conditions for its best "cuts". `define` and `using` bring quantities of your own.

    >>> print(derive("r_upper", k=2))
    r_upper: the r above which never treating beats the test
    1. Set net benefit over never treating to zero
       tp - r_upper*fp = 0
    2. Solve
       r_upper = tp/fp
    3. Write it out
       r_upper = rho[1]*tau[1, 1]/(rho[0]*(1 - tau[0, 0]))
    """
    return derived(name, k, own_model(define, assume, using), what, prevalence)


def derived(
    name: Formula, k: int | None, model: Model, what: str = "formula", prevalence: Prevalences | None = None
) -> Derivation:
    require_choice("what", what, ("formula", "gradient", "variance", "cuts"))
    expr = read_value(name, model)
    if what == "cuts" or prevalence == "known":
        model = oriented(expr, model)
    working = Working(in_own_arrays(read_formula(name, model), model), model, optional_size(k))
    if what == "variance":
        return working.variance(checked_prevalences(prevalence))
    if prevalence is not None:
        raise InputError("Whether the prevalences are known matters only to the variance.")
    return {"formula": working.formula, "gradient": working.gradient, "cuts": working.cuts}[what]()


def checked_prevalences(prevalence: Prevalences | None) -> Prevalences | None:
    if prevalence is not None:
        require_choice("prevalence", prevalence, get_args(Prevalences))
    return prevalence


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
    define: Define = (),
    assume: Assume = (),
    using: Using = None,
) -> str:
    r"""LaTeX for math mode: of a quantity or matrix by name, of a formula or claim, or of a SymPy matrix.

    `symbols` renames symbols, and `left_side` puts a quantity's own symbol first. What is wider than `width`
    em is broken across lines; `width=None` never breaks. With `using`, the symbols and ranges are that document's.

    >>> print(latex("gplr", k=3))
    \frac{W_1 (\tau_{11} + \tau_{21}) + W_2 (\tau_{12} + \tau_{22})}{1 - \tau_{00}}
    >>> print(latex("fp", left_side=True, symbols={"rho": r"\pi"}))
    \mathrm{FP} = \pi_0 (1 - \tau_{00})
    """
    stages = optional_size(k)
    if width is not None and not (isinstance(width, Real) and width >= _NARROWEST):
        raise InputError(f"width is in em and must be at least {_NARROWEST}, or None; got {width!r}.")
    model = own_model(define, assume, using)
    if isinstance(source, str) and source in MATRICES and source not in own_names(model):
        table = grid_latex(matrix_grid(source, stages, model), printer_for(model, symbols), width or inf)
        return f"{MATRICES[source].latex} = {table}" if left_side else table
    tree = source if isinstance(source, MatrixBase) else read_formula(source, model)
    is_named = isinstance(source, str) and source.strip() in (*CATALOGUE, *own_names(model))
    if left_side and not is_named:
        raise InputError("left_side applies to the name of a quantity. For a formula, write 'x = ...'.")
    if isinstance(tree, MatrixBase):
        if stages not in (None, tree.cols):
            raise InputError(f"The matrix has {tree.cols} columns, one for each stage, but k is {stages}.")
        printer = printer_for(model, symbols, (symbol.name for symbol in tree.atoms(Symbol)))
        return grid_latex(grid_of(lambda *at: tree[at], tree.cols, tree.rows), printer, width or inf)
    if is_named:
        right = Working(tree, model, stages).formula().formula
        return to_latex(
            equation(tree, right) if left_side else right, symbols=symbols, width=width, model=model
        )
    shown = in_own_arrays(replaced(tree, {n_results: Symbol("k")}.get), model)
    if stages is not None:
        shown = _finite(
            at_own_size(computable(shown), model, stages, roles_in(shown, model)), f"at k = {stages}"
        )
    as_typed = isinstance(source, str) and shown == replaced(tree, {n_results: Symbol("k")}.get)
    return to_latex(shown, symbols=symbols, width=width, as_typed=as_typed and stages is None, model=model)


def matrix_grid(name: str, stages: int | None, model: Model) -> Grid:
    """One of the model's matrices, in the author's arrays and ranges."""
    roles = roles_of(model)

    def entry(*at: Expr) -> Expr:
        return from_stages(MATRICES[name].entry(*(in_stages_index(each) for each in at)), roles)

    def in_stages_index(at: Expr) -> Expr:
        return at - roles.first if at.is_number else k_symbol - 1

    return grid_of(entry, stages, first=roles.first, last=roles.last)


def substitute_test(
    formula: Formula,
    test: str,
    k: int | None = None,
    *,
    define: Define = (),
    assume: Assume = (),
    using: Using = None,
) -> Expr:
    """A formula's value for the "perfect", "never_treat", "always_treat" or "random" test.

    >>> substitute_test("rnb_rule_in", "perfect")
    1
    """
    require_choice("The test", test, TESTS)
    stages = optional_size(k)
    model = own_model(define, assume, using)
    expr = resolve(in_stages(read_value(formula, model), model, stages))
    value = under_test(at_size(expr, stages), test)
    return _finite(value, f"for the {test.replace('_', '-')} test")


def export(
    formulas: Formula | Iterable[Formula] | Mapping[str, Formula],
    language: str,
    k: int | None = None,
    *,
    define: Define = (),
    assume: Assume = (),
    using: Using = None,
) -> str:
    """Source code in "r", "python" or "javascript", with one standalone function for each formula.

    A quantity's function has its name. Name the others by giving a mapping.

    >>> print(export({"odds_after": "prior_odds*gplr"}, "python"))  # doctest: +ELLIPSIS
    # Generated by nbsym...
    def odds_after(tau, rho):
    ...
    """
    return exported(formulas, language, k, own_model(define, assume, using))


def exported(
    formulas: Formula | Iterable[Formula] | Mapping[str, Formula], language: str, k: int | None, model: Model
) -> str:
    from nbsym.notation.code import standalone

    if isinstance(formulas, Mapping):
        named = {str(name): read_value(source, model) for name, source in formulas.items()}
    else:
        values, known = (
            [read_value(source, model) for source in each(formulas)],
            (*CATALOGUE, *own_names(model)),
        )
        named = {str(v) if str(v) in known else f"formula_{at}": v for at, v in enumerate(values, 1)}
    if not named:
        raise InputError("There is nothing to export. Give at least one name or formula.")
    staged = {name: in_stages(expr, model, optional_size(k)) for name, expr in named.items()}
    return standalone(staged, language.lower() if isinstance(language, str) else language, optional_size(k))
