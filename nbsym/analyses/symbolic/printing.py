"""`nbsym.latex`."""

from collections.abc import Mapping
from math import inf
from numbers import Real

from sympy import Basic, MatrixBase, Symbol

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.matrices import MATRICES
from nbsym.algebra.model import Model
from nbsym.algebra.symbols import n_results
from nbsym.algebra.trees import symbol_names
from nbsym.analyses.inputs.formulas import Formula, checked_finite, is_matrix, optional_size, read_formula
from nbsym.analyses.inputs.own_model import Assume, Define, Using, own_model
from nbsym.errors import InputError
from nbsym.notation.cases import computable
from nbsym.notation.derivations.deriver import Deriver
from nbsym.notation.derivations.steps import formula_steps
from nbsym.notation.latex import printer_for, to_latex
from nbsym.notation.layout import COLUMN
from nbsym.notation.matrices import PrintedMatrix
from nbsym.notation.nodes import equation, replaced
from nbsym.notation.staging import at_own_size, in_own_arrays, roles_in

_NARROWEST = 20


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
    if is_matrix(source, model):
        matrix = PrintedMatrix.named(source, stages, model).to_latex(
            printer_for(model, symbols), width or inf
        )
        return f"{MATRICES[source].latex} = {matrix}" if left_side else matrix
    tree = source if isinstance(source, MatrixBase) else read_formula(source, model)
    if _names_a_quantity(source, model):
        value = formula_steps(Deriver(tree, model, stages)).formula
        return to_latex(
            equation(tree, value) if left_side else value, symbols=symbols, width=width, model=model
        )
    if left_side:
        raise InputError("left_side applies to the name of a quantity. For a formula, write 'x = ...'.")
    if isinstance(tree, MatrixBase):
        if stages not in (None, tree.cols):
            raise InputError(f"The matrix has {tree.cols} columns, one for each stage, but k is {stages}.")
        return PrintedMatrix.of(tree).to_latex(printer_for(model, symbols, symbol_names(*tree)), width or inf)
    square = replaced(tree, {n_results: Symbol("k")}.get)
    shown = _at_size(in_own_arrays(square, model), model, stages)
    as_typed = isinstance(source, str) and shown is square
    return to_latex(shown, symbols=symbols, width=width, as_typed=as_typed, model=model)


def _names_a_quantity(source: object, model: Model) -> bool:
    names = {name.rstrip("_") for name in (*CATALOGUE, *model.own_quantities)}
    return isinstance(source, str) and source.strip().rstrip("_") in names


def _at_size(tree: Basic, model: Model, stages: int | None) -> Basic:
    if stages is None:
        return tree
    return checked_finite(
        at_own_size(computable(tree), model, stages, roles_in(tree, model)), f"at k = {stages}"
    )
