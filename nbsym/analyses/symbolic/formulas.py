"""Formulas and matrices as SymPy expressions."""

from sympy import Basic, Expr, ImmutableMatrix

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.forms import quantities_in, resolve
from nbsym.algebra.matrices import MATRICES, TESTS, under_test
from nbsym.algebra.sums import at_size
from nbsym.algebra.symbols import checked_size
from nbsym.analyses.inputs.formulas import Formula, checked_finite, optional_size, read_value
from nbsym.analyses.inputs.own_model import Assume, Define, Using, own_model
from nbsym.errors import InputError, require_choice
from nbsym.notation.nodes import evaluated
from nbsym.notation.reading import read
from nbsym.notation.staging import in_stages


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
        if m != stages and (square := [used for used in quantities_in(expr) if CATALOGUE[used].square_only]):
            raise InputError(f"{square[0]} needs one result for each stage; got m = {m} and k = {stages}.")
    return checked_finite(
        at_size(resolve(expr), stages, m), "everywhere" if stages is None else f"at k = {stages}"
    )


def matrix(name: str, k: int, m: int | None = None) -> ImmutableMatrix:
    """One of the model's matrices, with `m` test results in rows and `k` true stages in columns.

    >>> matrix("utility_rule_in", k=3).tolist()
    [[r, 0, 0], [0, 1, 1], [0, 1, 1]]
    """
    require_choice("The matrix", name, MATRICES)
    return MATRICES[name].explicit(checked_size(k), None if m is None else checked_size(m, "m"))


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
    return checked_finite(value, f"for the {test.replace('_', '-')} test")
