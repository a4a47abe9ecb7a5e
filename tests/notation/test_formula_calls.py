import json

import pytest
import sympy
from sympy import Rational

import nbsym
from nbsym.algebra.symbols import harm, q, r, rho, tau, u

TABLE_A = {rho[0]: Rational(60, 100), rho[1]: Rational(40, 100), r: Rational(1, 4)} | {
    tau[0, 0]: Rational(48, 60), tau[1, 0]: Rational(12, 60), tau[0, 1]: Rational(10, 40), tau[1, 1]: Rational(30, 40),
}  # fmt: skip


@pytest.mark.parametrize(
    ("name", "value"), [("nb_rule_in", "0.27"), ("rnb_rule_in", "0.675"), ("tn - fn/r", "0.08")]
)
def test_formulas_give_the_values_of_a_two_by_two_table(name, value):
    assert nbsym.formula(name, k=2).xreplace(TABLE_A) == Rational(value)


def test_an_empty_sum_is_zero():
    assert nbsym.formula("Sum(rho[i], (i, 3, k-1))", k=2) == 0


def test_a_table_may_have_more_results_than_stages():
    assert nbsym.formula("tp", k=2, m=3) == rho[1] * (tau[1, 1] + tau[2, 1])
    assert nbsym.matrix("loss", k=2, m=3)[2, 1] == -u[2, 1]


@pytest.mark.parametrize("k", [None, 4])
def test_reference_tests_are_substituted_inside_sums(k):
    assert nbsym.substitute_test("rnb_rule_in", "perfect", k) == 1
    assert nbsym.substitute_test("nb_rule_in", "never_treat", k) == 0
    assert nbsym.substitute_test("specificity + harm", "random", k) == q[0] + harm


def test_the_delta_variance_of_a_proportion_is_binomial():
    binomial = tau[0, 0] * (1 - tau[0, 0]) / sympy.IndexedBase("n")[0]
    assert sympy.expand(nbsym.delta_variance("specificity", k=3) - binomial) == 0
    assert nbsym.gradient("nb_rule_in", k=2)[tau[1, 0]] == -r * rho[0]


def test_exported_python_runs_alone():
    functions = {}
    exec(nbsym.export(["nb_rule_in", "tp/fp", "harm*k"], "python"), functions)
    table = {"tau": [[0.8, 0.25], [0.2, 0.75]], "rho": [0.6, 0.4]}
    assert functions["nb_rule_in"](**table, r=0.25) == pytest.approx(0.27)
    assert functions["formula_2"](**table) == pytest.approx(30 / 12)
    assert functions["formula_3"](3, harm=2) == 6


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: nbsym.formula("gplrr"), "Did you mean 'gplr'"),
        (lambda: nbsym.formula("gplr", k=1), "from 2 to"),
        (lambda: nbsym.formula("gplr", m=3), "Give k too"),
        (lambda: nbsym.formula("youden", k=2, m=3), "one result for each stage"),
        (lambda: nbsym.formula("rho[5]", k=3), "does not exist"),
        (lambda: nbsym.formula("1/(k - 2)", k=2), "divides by zero"),
        (lambda: nbsym.formula("r > 1"), "is a claim"),
        (lambda: nbsym.substitute_test("gplr", "perfect"), "divides by zero"),
        (lambda: nbsym.latex("tp + fp", left_side=True), "left_side"),
        (lambda: nbsym.matrix("yeild", 3), "Did you mean 'yield'"),
        (lambda: nbsym.document("appendix.pdf"), r"end in \.tex"),
        (lambda: nbsym.export("gplr", "julia"), "must be one of"),
    ],
)
def test_bad_requests_are_refused(call, cause):
    with pytest.raises(nbsym.InputError, match=cause):
        call()


def test_a_derivation_renders_in_jupyter():
    assert r"\mathrm{NB}^{RI} &= \mathrm{TP} - r \, \mathrm{FP}" in nbsym.derive("nb_rule_in")._repr_latex_()


def test_derive_lists_the_catalogue(cli):
    listed = {line.split()[0] for line in cli("derive").stdout.splitlines() if line.strip()}
    assert listed >= {*nbsym.quantities(), "yield"}


def test_derive_explains_the_abbreviations_that_it_uses(cli):
    printed = cli("derive", "rnb_rule_in", "--k", 3).stdout
    assert "where W[i] = rho[i]/(rho[1] + rho[2]), prior_odds = (rho[1] + rho[2])/rho[0]" in printed
    assert "where" not in cli("derive", "tp").stdout


def test_derive_prints_json(cli):
    printed = json.loads(cli("derive", "nb_rule_in,yield", "--k", 2, "--steps", "--json").stdout)
    assert printed["quantities"][0]["steps"][1]["right"] == "tp - r*fp"
    assert "T = 1  rho[0]*tau[1, 0]" in printed["matrices"][0]["text"]


def test_derive_writes_a_document_in_the_users_symbols(cli, tmp_path):
    assert cli("derive", "tn", "--symbol", "tau=p", "--document", tmp_path / "a.tex").exit_code == 0
    written = (tmp_path / "a.tex").read_text()
    assert r"\mathrm{TN} = \rho_0 p_{00}" in written
    assert r"\tau" not in written


@pytest.mark.parametrize(
    "arguments",
    [
        "gplrr",
        "tp --k 1",
        "tp --symbol tau=p",
        "tp --format latex --symbol tau",
        "tp --steps --format r",
        "yield --format r",
        "yield --steps",
        "tp --json --format latex",
        "--document a.tex --format r",
    ],
)
def test_derive_refuses_what_it_would_have_to_ignore(cli, arguments):
    result = cli("derive", *arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")


def test_exported_code_refuses_a_table_that_lacks_an_entry():
    functions = {}
    exec(nbsym.export({"third_last": "rho[k-3]"}, "python"), functions)
    assert functions["third_last"]([0.5, 0.3, 0.2]) == 0.5
    with pytest.raises(ValueError, match="needs 3 stages"):
        functions["third_last"]([0.5, 0.5])
