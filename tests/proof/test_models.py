"""Claims in models other than the k-stage one."""

import pickle
from fractions import Fraction

import pytest
from sympy import Eq, Piecewise, Symbol, symbols

import nbsym
from nbsym.algebra.model import EMPTY, K_STAGE, Array, Model
from nbsym.algebra.unevaluated import node
from nbsym.notation import nodes
from nbsym.notation.reading import read
from nbsym.notation.text import to_text
from nbsym.proof.prover import decide
from nbsym.report.verdicts import PrintableVerdict

K, J = symbols("K J")
CLASSES, YES_NO = (1, K), (0, 1)
JOINT = Model((K,), (Array("p", (CLASSES, CLASSES), sums_over=(0, 1)),))
BY_ROW = Model(
    (K,), (Array("pi", (CLASSES,), sums_over=(0,)), Array("t", (CLASSES, CLASSES), sums_over=(1,)))
)
EVENTS = Model(arrays=(Array("P", (YES_NO,) * 3, sums_over=(0, 1, 2)),))
MIXED = Model((K,), (Array("p", (YES_NO, CLASSES), sums_over=(0, 1)), Array("s", (CLASSES,), "probability")))
OBLONG = Model(
    (K, J), (Array("p", (CLASSES, (1, J)), sums_over=(0, 1)), Array("v", ((1, J),), sums_over=(0,)))
)
FROM_NOUGHT = Model((K,), (Array("v", ((0, K),), sums_over=(0,)),))
NUMBERS = Model(
    arrays=(
        Array("se", values="probability"),
        Array("n", values="positive"),
        Array("c", values="nonnegative"),
    ),
    functions=("F",),
)
ALL = "(i, 1, K), (j, 1, K)"


def decided(claim, model, assume=(), **options):
    assumed = model.extended(assumptions=[read(each, model) for each in assume])
    return PrintableVerdict.of(decide(read(claim, model), assumed, **options))


@pytest.mark.parametrize(
    ("model", "claim", "summary"),
    [
        (JOINT, f"Sum(p[i,j], {ALL}) == 1", "proved for every K >= 2"),
        (JOINT, "Sum(p[k,j], (j, 1, K), (k, 1, K)) == 1", "proved for every K >= 2"),
        (JOINT, "Sum(p[i,1], (i, 1, K)) == 1", "refuted at K = 2"),
        (JOINT, "Sum(p[i,i], (i, 1, K)) < 1", "proved for every K >= 2"),
        (JOINT, "p[k,j] < Sum(p[k,l], (l, 1, K))", "proved for every K >= 2"),
        (JOINT, "p[1,1] + p[1,2] + p[2,1] + p[2,2] == 1", "refuted at K = 3; true for K = 2"),
        (BY_ROW, f"Sum(pi[i]*t[i,j], {ALL}) == 1", "proved for every K >= 2"),
        (BY_ROW, f"Sum(pi[j]*t[i,j], {ALL}) == 1", "refuted at K = 2"),
        (EVENTS, "Sum(P[a,b,c], (a,0,1), (b,0,1), (c,0,1)) == 1", "proved"),
        (EVENTS, "P[a,b,0] + P[a,b,1] < 1", "proved"),
        (EVENTS, "P[1,1,1] > P[1,1,0]", "refuted"),
        (MIXED, "Sum(p[1,j], (j, 1, K)) == 1 - Sum(p[0,j], (j, 1, K))", "proved for every K >= 2"),
        (MIXED, "Sum(s[j]*p[1,j], (j, 1, K)) < 1", "proved for every K >= 2"),
        (MIXED, "Sum(s[j], (j, 1, K)) <= 1", "refuted at K = 2"),
        (MIXED, "p[t,1] == p[1,1]", "refuted at K = 2"),
        (OBLONG, "Sum(p[i,j], (i, 1, K), (j, 1, J)) == 1", "proved for every K >= 2"),
        (OBLONG, "Sum(p[i,j], (i, 1, K), (j, 1, 2)) == 1", "refuted at K = 2"),
        (OBLONG, "Sum(v[j]**2, (j, 1, J)) < 1", "proved for every J >= 2"),
        (FROM_NOUGHT, "Sum(v[j], (j, 1, K)) == 1 - v[0]", "proved for every K >= 2"),
        (NUMBERS, "And(se*(1 - se) <= 1/4, se > se**2, n + c > 0)", "proved"),
        (NUMBERS, "n > 1", "refuted"),
        (NUMBERS, "F(x + 1)*F(y) == F(y)*F(1 + x)", "proved"),
        (NUMBERS, "F(x + y) == F(x) + F(y)", "refuted"),
        (EMPTY, "Sum(x[i]**2 + 1, (i, 1, n), (j, 1, n)) >= 1", "refuted"),
        (EMPTY, "r > 0", "refuted"),
        (EMPTY, "tau*(rho + k) == k*tau + rho*tau", "proved"),
        (EMPTY, "Sum(2*x[k], (k, 1, n)) == 2*Sum(x[i], (i, 1, n))", "proved"),
        (K_STAGE.without("r"), "Abs(r) == r", "refuted at k = 2"),
    ],
)
def test_verdict(model, claim, summary):
    verdict = decided(claim, model)
    assert verdict.summary == summary
    assert verdict.to_latex(steps=True) and verdict.to_dict()["status"] == verdict.status


def test_a_witness_is_in_the_models_own_terms():
    verdict = decided("p[i,1] < p[1,i]", JOINT)
    table, i = verdict.witness["p"], verdict.witness["i"]
    assert sum(map(sum, table)) == 1 and table[i - 1][0] >= table[0][i - 1]
    assert {to_text(at): Fraction(str(value)) for at, value in verdict.witness_entries}["p[2, 1]"] == table[
        1
    ][0]
    assert "every i = 1, 2, 3, ..." in str(verdict)


def test_an_entry_outside_its_range_is_bad_input():
    with pytest.raises(
        nbsym.InputError, match="any K: an index of p is below 1, but its indices run from 1 to K"
    ):
        decided("p[0,1] > 0", JOINT)


def test_the_steps_of_a_proof_are_true_of_a_joint_table():
    verdict = decided("Sum(p[i,i], (i, 1, K)) + p[2,1] == p[2,1] + Sum(p[j,j], (j, 1, K))", JOINT)
    equations = [equation for step in verdict.steps for equation in step.equations]
    assert equations and all(decided(to_text(equation), JOINT, k=3) for equation in equations)


def test_cases_and_defined_functions():
    x = Symbol("x")
    size = node(Piecewise, (x, read("x >= 0")), (-x, read("x < 0")))
    assert decide(nodes.compare([size, read("Abs(x)")], ["=="]), EMPTY)
    assert decide(nodes.equation(size, x), EMPTY).witness["x"] < 0
    model = NUMBERS.extended(definitions=[(read("F(x, y)", NUMBERS), read("Sum(x*y, (i, 1, 2))"))])
    assert decided("F(y, 3) == 6*y", model) and decided("F(y, 3) == 3*y", model).status == "refuted"


@pytest.mark.parametrize(
    "claim",
    ["tp/tp == tp/tp", "And(r > 1, r <= 1, 1 < 2)", "Max(r, r, 1) > Sum(r/r, (i, 1, k))", "exp(r) > r**2"],
)
def test_a_verdict_pickles_as_it_was_written(claim):
    verdict = nbsym.prove(claim, define="m := r/r", assume="m == m")
    copy = pickle.loads(pickle.dumps(verdict))
    assert copy == verdict and copy.to_dict() == verdict.to_dict() and hash(copy.model) == hash(verdict.model)


def test_powers_and_relations_as_a_word_processor_writes_them():
    assert nbsym.prove("r² ≥ 0") and nbsym.prove("r⁻¹ × r¹⁰ = r**9") and nbsym.prove(r"\rho_0² ≤ \rho_0")
    assert nbsym.prove("τ₀₀ ⩾ τ[0,0]²") and nbsym.prove(Eq(read("r²*tp"), read("r*r*tp"), evaluate=False))


def test_latex_is_read_in_a_papers_own_spelling():
    margin = read("row[i]", JOINT), read("Sum(p[i,j], (j, 1, K))", JOINT)
    model = JOINT.extended(definitions=[margin], spellings=[("row", "p_{#1+}")])
    assert decided(r"\sum_{i=1}^K p_{i+} = 1", model)
