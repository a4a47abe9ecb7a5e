import json
import subprocess
import sys
from pathlib import Path

import pytest
import sympy
from sympy import Eq, Indexed, IndexedBase, Pow, Rational, Sum, Symbol

from nbsym import InputError, parse
from nbsym.algebra.symbols import MaxOver, i, k, r, rho, tau, u
from nbsym.notation.reading import read

CLAIMS = [
    json.loads(line)
    for line in (Path(__file__).parents[1] / "fixtures/claims.jsonl").read_text().splitlines()
]


@pytest.mark.parametrize("claim", [claim["claim"] for claim in CLAIMS if " == " in claim["claim"]])
def test_each_side_of_a_claim_is_what_sympy_makes_of_it(claim):
    arrays = {name: IndexedBase(name) for name in ("tau", "rho", "u", "q")}
    for side, text in zip(parse(claim).args, claim.split(" == "), strict=True):
        assert (
            side - sympy.sympify(text, locals=arrays) == 0
            or sympy.expand(side - sympy.sympify(text, locals=arrays)) == 0
        )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-r**2", -(r**2)),
        ("2^3^2", 512),
        ("r**-1/2*3", 3 / (2 * r)),
        ("0.1 + 2e-1", Rational(3, 10)),
        ("tau[0][1] + rho_0 + τ[1, 1]", tau[0, 1] + rho[0] + tau[1, 1]),
        ("MaxOver(u[i, 0], (i, 0, k-1))", MaxOver(u[i, 0], (i, 0, k - 1))),
        ("E*I*S*N*pi*gamma", sympy.prod(sympy.symbols("E I S N pi gamma"))),
        ("r/O", r / Symbol("prior_odds")),
        ("r = 1", Eq(r, 1)),
    ],
)
def test_plain_spelling(text, expected):
    assert parse(text) == expected


def test_a_chain_is_the_conjunction_of_its_links():
    assert read("0 < r <= 1") == read("And(0 < r, r <= 1)") == read("(0 < r) & (r <= 1)")


def test_nothing_cancels_before_the_prover_sees_it():
    tree = read("Sum(rho[i+9] - rho[i+9] + 0*r/r, (i, 1, k-1)) == Max(u[5,5], u[5,5])")
    assert tree.atoms(Indexed) == {rho[i + 9], u[5, 5]}
    assert Pow(r, -1) in tree.atoms(Pow)
    assert len(read("Equivalent(1/r > 0, 1/r > 0)").args) == 2


def test_a_users_symbols_become_the_models():
    own_r, own_i, own_k = Symbol("r", positive=True), Symbol("i", integer=True), Symbol("k", integer=True)
    own = 0.25 * own_r * Sum(IndexedBase("rho", positive=True)[own_i], (own_i, 1, own_k - 1))
    assert parse(own) == r * Sum(rho[i], (i, 1, k - 1)) / 4


REFUSED = {
    "": "empty",
    "2r": "Put * between",
    "r + (1": "ends too early",
    "r ? 1": "character 3",
    "tau[0]": "takes 2 indices",
    "tau": "needs an index",
    "tau(0, 0)": "square brackets",
    "tp[0]": "takes no index",
    "x + x[0]": "Rename one",
    "rho[1/2]": "whole numbers",
    "rho[r]": "whole numbers",
    "Sum(r, (k, 1, 2))": "cannot be an index",
    "Sum(rho[i])": "needs a range",
    "Sum(rho[i], (i, 1))": "(index, first, last)",
    "Summ(rho[i], (i, 1, 2))": "Did you mean 'Sum'",
    "(r > 1) + 1": "true or false",
    "Implies(r, 1)": "is a value",
    "1/(r - r)": "divides by zero",
    "__import__('os').getcwd()": "Cannot read",
    "r+" * 60_000 + "r": "limit is 100,000",
    "(" * 1000 + "r" + ")" * 1000: "nested",
    "-" * 1000 + "r": "nested",
    "9**9**9": "exponents",
    "((1 + r)**40)**40": "exponents",
    "2**(k*k)": "exponents",
    "r**600*r**600": "exponents",
    "1e999999999": "digits",
    "(" + "9" * 100 + ")**100": "digits",
}


@pytest.mark.parametrize(("text", "cause"), REFUSED.items(), ids=range(len(REFUSED)))
def test_bad_input_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError) as refusal:
        parse(text)
    assert cause in str(refusal.value)


@pytest.mark.parametrize("source", [None, True, ["r"], float("nan"), sympy.oo * r, sympy.zoo])
def test_other_objects_are_refused(source):
    with pytest.raises(InputError):
        parse(source)


def test_a_catalogue_name_loads_no_parser():
    code = "import nbsym, sys; nbsym.formula('gplr'); sys.exit('lark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
