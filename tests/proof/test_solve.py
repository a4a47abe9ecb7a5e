import json
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import nbsym
from nbsym.algebra.symbols import harm, r, rho, tau

# 60 healthy subjects, of whom 12 test positive, and 40 diseased, of whom 30 do.
CELLS = {tau[0, 0]: "4/5", tau[1, 0]: "1/5", tau[0, 1]: "1/4", tau[1, 1]: "3/4", rho[0]: "3/5", rho[1]: "2/5"}
TABLE = {symbol: sympy.Rational(value) for symbol, value in {**CELLS, r: "1/4", harm: "3/50"}.items()}


@pytest.mark.parametrize(
    ("equation", "symbol", "k", "by_hand"),
    [
        ("nb_rule_in == harm", "r", None, [(0.30 - 0.06) / 0.12]),
        ("ppv == 1/2", "prevalence", None, [0.2 / 0.95]),
        ("nb_rule_in == 0", "tau[0,0]", None, [1 - 0.30 / (0.25 * 0.6)]),
        ("youden == 1/2", "sensitivity", 2, [0.7]),
        ("log(gplr) == 1", "sensitivity", None, [0.2 * 2.718281828459]),
        ("nb_rule_in == nb_rule_out", "r", None, [(-0.18 + (0.18**2 + 4 * 0.012) ** 0.5) / 0.24]),
        ("Sum((a + d)*rho[d], (d, 0, k-1)) == 0", "a", None, [-0.4]),
        ("r + 1 == 0", "r", None, []),
    ],
)
def test_equations_have_the_roots_found_by_hand(equation, symbol, k, by_hand):
    roots = [float(nbsym.formula(root, 2).xreplace(TABLE)) for root in nbsym.solve(equation, symbol, k)]
    assert roots == pytest.approx(by_hand)


def test_an_inequality_turns_round_with_the_sign_that_is_assumed():
    x, a, b = sympy.symbols("x a b")
    assert nbsym.solve("a*x > b", "x", assume="a < 0") == [x < b / a]
    assert nbsym.solve("r**2 > 2", "r") == [r > sympy.sqrt(2)]
    assert len(nbsym.solve("a*x > b", "x")) == 2
    assert nbsym.solve("gain > 0", "r", define="gain := nb_rule_out") == [nbsym.parse("r > fn/tn")]


@settings(max_examples=12)
@given(st.lists(st.integers(-3, 3), min_size=4, max_size=4), st.sampled_from(["<", "<=", ">", ">="]))
def test_the_cases_cover_exactly_the_values_that_satisfy_an_inequality(numbers, relation):
    a, b, c, pole = numbers
    cases = nbsym.solve(f"(x + {a})*(x + {b})*({c} - x)/(2*x + {2 * pole + 1}) {relation} 0", "x")
    for at in range(-7, 8):
        value = Fraction((at + a) * (at + b) * (c - at), 2 * at + 2 * pole + 1)
        expected = {"<": value < 0, "<=": value <= 0, ">": value > 0, ">=": value >= 0}[relation]
        assert any(case.subs("x", at) for case in cases) == expected


@pytest.mark.parametrize(
    ("equation", "symbol", "cause"),
    [
        ("tp == fp", "r", "does not occur"),
        ("tp - fp", "r", "not a claim"),
        ("0 < r < 1", "r", "one equation"),
        ("tp == 1/4", "tau[1,1]", "Give k"),
        ("tp == 1/k", "k", "not a size"),
        ("x**3 == 2", "x", "degree 3"),
        ("Sum(log(x*rho[i]), (i, 0, k-1)) == 0", "x", "no inverse"),
    ],
)
def test_what_cannot_be_solved_is_refused(equation, symbol, cause):
    with pytest.raises(nbsym.InputError, match=cause):
        nbsym.solve(equation, symbol)


def test_the_command_says_what_it_proved(cli):
    assert cli("solve", "r/(1 + r) == t", "--for", "r").stdout.splitlines() == [
        "r = t/(1 - t)",
        "Proved for every k >= 2, provided that 1 - t != 0.",
    ]
    printed = json.loads(cli("solve", "-fp*r + tp == 0", "--for", "r", "--json").stdout)
    assert printed["solutions"] == [{"text": "tp/fp", "latex": r"\frac{\mathrm{TP}}{\mathrm{FP}}"}]
    assert cli("solve", "x**3 == 2", "--for", "x").exit_code == 3


def test_an_answer_for_every_k_serves_a_large_one():
    tp, fp, harm = sympy.symbols("tp fp harm")
    assert list(nbsym.solve("nb_rule_in == harm", "r", 30)) == [(tp - harm) / fp]
    assert nbsym.solve("k*x == 60", "x", 30) == [2]
    assert nbsym.prove("Equivalent(nb_rule_in == harm, r == (tp - harm)/fp)", k=30)


def test_one_entry_of_a_long_formula_is_solved_for():
    size = 32  # with more entries than SymPy's polynomials can nest
    (root,) = nbsym.solve(f"Sum(u[b,d], (b, 0, {size - 1}), (d, 0, {size - 1})) == 0", "u[1,1]", size)
    assert root.xreplace(dict.fromkeys(root.atoms(sympy.Indexed), 1)) == 1 - size**2


def test_a_refusal_does_not_ask_for_the_k_that_was_given(monkeypatch):
    unproved = nbsym.prove("r == 1")
    monkeypatch.setattr("nbsym.proof.solving.solutions.decide", lambda *_, **__: unproved)
    with pytest.raises(nbsym.InputError, match=r"not proved\. Assume more"):
        nbsym.solve("x == 1", "x", 3)
