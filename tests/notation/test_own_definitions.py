"""`define`, `assume` and a text file of definitions, in the calls that take a quantity."""

import json
import pickle
from itertools import permutations
from xml.etree import ElementTree

import numpy as np
import pytest
import sympy

import nbsym
from nbsym.algebra.symbols import r, rho, tau
from nbsym.notation.cases import computable

KAPPA = [
    "kappa := (agree - chance)/(1 - chance)",
    "agree := Sum(rho[d]*tau[d,d], (d, 0, k-1))",
    "chance := Sum(rho[b]*called[b], (b, 0, k-1))",
    "called[b] := Sum(rho[d]*tau[b,d], (d, 0, k-1))",
]
# Of 50 subjects, 20 + 15 agree, and chance would give half: kappa is (0.7 - 0.5)/(1 - 0.5).
TABLE = {"tau": [[0.8, 0.4], [0.2, 0.6]], "rho": [0.5, 0.5]}
VALUES = {rho[0]: 0.5, rho[1]: 0.5} | {tau[at]: np.array(TABLE["tau"])[at] for at in np.ndindex(2, 2)}


@pytest.mark.parametrize("order", list(permutations(KAPPA))[::5])
def test_definitions_come_in_any_order(order):
    assert nbsym.formula("kappa", 2, define=order).xreplace(VALUES) == pytest.approx(0.4)


def test_a_text_file_has_a_definition_on_each_line(tmp_path):
    path = tmp_path / "measures.txt"
    path.write_text("\r\n".join(["# Cohen's κ", *KAPPA, "", "assume r < 1  # a cheap mistake"]), "utf-16")
    functions = {}
    exec(nbsym.export("kappa", "python", using=path), functions)
    assert functions["kappa"](**TABLE) == pytest.approx(0.4)
    assert nbsym.prove("r*agree < agree", using=path)
    replaced = nbsym.formula("kappa", 2, using=path, define="chance := 2/5")
    assert replaced.xreplace(VALUES) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a := 1\n\nb = = 2", "line 3"),
        ("a := b + 1\nb := c\nc := 2*a", "c uses a uses b uses c"),
        ("# nothing yet", "defines nothing"),
        ("assume tp", "not a claim"),
        ("agree := tp", "Did you mean 'agree'"),
        ("agre[d] := tau[d,d]", "not a single number"),
    ],
)
def test_a_bad_file_is_refused(text, cause, tmp_path):
    (tmp_path / "own.txt").write_text(text)
    with pytest.raises(nbsym.InputError, match=cause):
        nbsym.derive("agre", using=tmp_path / "own.txt")


def test_a_definition_of_r_reaches_the_catalogue_but_a_new_name_does_not():
    assert not nbsym.derive("nb_rule_in", define="r := 1/4").formula.has(r)
    assert nbsym.gradient("nb_rule_in", 2, define="r := 1/4")[tau[1, 0]] == -rho[0] / 4
    variance = nbsym.delta_variance("sensitivity", 2, define="prevalence := 1/3")
    assert variance.xreplace({**VALUES, sympy.IndexedBase("n")[1]: 24}) == pytest.approx(0.01)


def test_a_name_is_not_the_index_of_a_sum():
    own = {"define": ["b := specificity", "mean := b + Sum(b*tau[b,1], (b, 0, k-1))"]}
    values = {**VALUES, **{sympy.IndexedBase("n")[d]: 25 for d in range(2)}}
    assert nbsym.delta_variance("mean", 2, **own).xreplace(values) == pytest.approx((0.16 + 0.24) / 25)


def test_a_function_can_be_defined_after_its_use():
    own = {"define": ["gain := twice(specificity) + twice(1)", "twice(x) := 2*x"]}
    assert nbsym.formula("gain", **own) == 2 * tau[0, 0] + 2
    assert nbsym.delta_variance("gain", **own) == 4 * nbsym.delta_variance("specificity")


def test_cases_inside_nested_sums_keep_their_meaning():
    b, d = sympy.symbols("b d")
    loss = sympy.Piecewise((0, sympy.Eq(b, d)), (2 / (d - b), b < d), (1, True))
    own = {
        "define": {"L[b,d]": loss, "risk": "Sum(rho[d]*Sum(L[b,d]*tau[b,d], (b, 0, k-1))**2, (d, 0, k-1))"}
    }
    assert nbsym.formula("risk", 2, **own).xreplace(VALUES) == pytest.approx(0.5 * 0.2**2 + 0.5 * 0.8**2)
    assert [computable(loss, [b, d]).subs({b: at, d: 2}) for at in range(4)] == [1, 2, 0, 1]


def test_a_derivation_explains_the_names_that_it_keeps():
    derivation = pickle.loads(pickle.dumps(nbsym.derive("kappa", define=KAPPA)))
    assert "called[b] = Sum(rho[d]*tau[b, d], (d, 0, k - 1))" in derivation.to_text(steps=False)
    assert derivation.to_latex().count(r"\kappa &=") == 2
    assert nbsym.derive("tp - r*fp", 2).formula == nbsym.parse("rho[1]*tau[1,1] - r*rho[0]*(1 - tau[0,0])")


def test_derive_prints_a_variance_in_each_format(cli):
    options = ["kappa", "--variance", *(word for each in KAPPA for word in ("--define", each))]
    functions = {}
    exec(cli("derive", *options, "--format", "python").stdout, functions)
    # With equal prevalences kappa is Se + Sp - 1.
    assert functions["kappa_variance"](**TABLE, n=[25, 25]) == pytest.approx((0.16 + 0.24) / 25)
    assert (
        "stage d has n[d] subjects"
        in json.loads(cli("derive", *options, "--json").stdout)["quantities"][0]["note"]
    )
    element = ElementTree.fromstring(cli("derive", *options, "--format", "mathml").stdout)
    assert element.tag == "{http://www.w3.org/1998/Math/MathML}math"
    assert "κ" in element.itertext()


@pytest.mark.parametrize(
    "arguments",
    [
        "tp --variance --cuts",
        "tp --prevalence known",
        "yield --variance",
        "tp --cuts --format r",
        "oos --cuts",
    ],
)
def test_derive_refuses_what_has_no_answer(cli, arguments):
    result = cli("derive", *arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
