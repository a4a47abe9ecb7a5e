"""What a verdict says, how it prints, and what is refused."""

import json
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest
import sympy

import nbsym
from nbsym.notation.text import to_text
from nbsym.proof import sweep
from nbsym.proof.signs.certificates import Attempt


def test_both_sides_are_evaluated_at_the_witness():
    verdict = nbsym.prove("r_utility == tn/tp")
    tau, rho = verdict.witness["tau"], verdict.witness["rho"]
    ratio = rho[1] * tau[1][1] / (rho[0] * tau[0][0])
    assert set(verdict.witness) == {"tau", "rho"} and isinstance(ratio, Fraction)
    assert [(sides.left, sides.right) for sides in verdict.sides] == [(ratio, 1 / ratio)]
    record = json.loads(json.dumps(verdict.to_dict(), allow_nan=False))
    assert list(map(Fraction, record["witness"]["rho"])) == rho
    assert record["sides"][0]["left"] == str(ratio)


def test_a_failing_k_is_the_smallest_only_if_those_below_are_proved(monkeypatch):
    monkeypatch.setattr(sweep, "at_k", lambda *_: Attempt())
    verdict = nbsym.prove("gnlr == gnlr_stage1")
    assert (verdict.k, verdict.smallest, verdict.holds_for) == (3, False, ())
    assert "a smaller k may fail too" in verdict.summary


@pytest.mark.parametrize(
    ("claim", "conditions"),
    [
        ("r_upper == prior_odds*gplr", []),
        ("1/(1 - tau[0,0]) > 1", []),
        ("(k - 2)/(k - 2) == 1", ["k - 2 != 0"]),
        ("nb_rule_in/nb_rule_in == 1", ["nb_rule_in != 0"]),
        ("Sum(u[0,i]/u[0,i], (i, 0, k-1)) == k", ["u[0, i] != 0"]),
        ("sqrt(youden)**2 == youden", ["youden >= 0"]),
    ],
)
def test_denominators_are_recorded_before_they_cancel(claim, conditions):
    verdict = nbsym.prove(claim)
    assert verdict.status == "proved" and list(map(to_text, verdict.conditions)) == conditions
    assert ("Provided that" in str(verdict)) == bool(conditions)


@pytest.mark.parametrize(
    ("claim", "options", "message"),
    [
        ("Sum(rho[i], (i, 0, k)) == 1", {}, "no meaning at any k: an index of rho is above"),
        ("rho[k] - rho[k] == 0", {}, "no meaning"),
        ("0*W[0] == 0", {}, "an index of W is below 1"),
        ("rho[5] > 0", {"k": 3}, "no meaning at k = 3"),
        ("0/(tp + fp + fn + tn - 1) == 0", {}, "divides by zero"),
        ("Sum(1/i, (i, 0, k-1)) > 0", {}, "divides by zero"),
        ("1/(k - 2) > 0", {"k": 2}, "divides by zero"),
        ("sqrt(-r) == 5", {}, "no real value"),
        ("r > 1", {"assume": "r < 0"}, "cannot all hold"),
        ("r > 1", {"assume": ["gplr > 1", "gnlr > 1"]}, "cannot all hold"),
        ("r > 0", {"k": 1}, "from 2 to 200"),
        ("r > 0", {"time_limit": 0}, "positive number"),
        ("tp + fp", {}, "not a claim"),
    ],
)
def test_claims_without_a_meaning_are_bad_input(claim, options, message):
    with pytest.raises(nbsym.InputError, match=message):
        nbsym.prove(claim, **options)


def test_a_misspelt_name_is_pointed_out():
    verdict = nbsym.prove("sensitivty == tp/prevalence")
    assert verdict.free_symbols == ("sensitivty",)
    assert "Did you mean 'sensitivity'?" in str(verdict)


def test_the_time_limit_works_in_a_thread():
    with ThreadPoolExecutor(1) as pool:
        verdict = pool.submit(nbsym.prove, "gplr > 0", time_limit=1e-9).result()
    assert verdict.status == "undecided" and "time limit" in verdict.reason


def test_a_claim_that_would_explode_is_left_undecided():
    verdict = nbsym.prove(
        "(tp + r + a + c + youden)**400 + 1 > -(fn + r + q[0] + a)**600 + a", k=2, assume="a < 0"
    )
    assert verdict.status == "undecided" and "size limit" in verdict.reason


def test_sympy_claims():
    product = nbsym.formula("gplr") * nbsym.formula("prior_odds")
    assert nbsym.prove(sympy.Eq(nbsym.formula("r_upper"), product, evaluate=False))


@pytest.mark.parametrize(
    "claim",
    [
        "r_upper == prior_odds*gplr",
        "Equivalent(ppv > prevalence, gplr > 1)",
        "over_staged >= fp",
        "expected_utility <= eu_perfect",
    ],
)
def test_each_printed_step_is_true(claim):
    verdict = nbsym.prove(claim)
    equations = [equation for step in verdict.steps for equation in step.equations]
    odds = [e for e in equations if isinstance(e, sympy.Eq) and to_text(e.lhs).startswith("y[")]
    assert len(equations) > len(odds) + 1
    for equation in equations:
        assert nbsym.prove(to_text(equation), k=3, define=odds), to_text(equation)


@pytest.mark.parametrize(
    ("arguments", "code", "printed"),
    [
        (["r_upper == prior_odds*gplr", "--steps"], 0, "1. Write out the catalogue's names."),
        (["-el_rule_in == nb_rule_in"], 0, "Proved for every k >= 2."),
        (["--k", "2", "-harm <= 0"], 0, "Proved for k = 2."),
        ([r"\sum_{b=0}^{k-1} \tau_{b1} = 1", "--format", "latex"], 0, r"\textbf{Proved"),
        (["nb_rule_in > 0", "--define", "c := tp/fp", "--assume", "-r > -c"], 0, "Assuming"),
        (["gnlr == gnlr_stage1"], 1, "Refuted at k = 3; true for k = 2."),
        (["rho[k] > 0"], 2, "Error: The claim has no meaning"),
        (["r > 0", "--json", "--format", "latex"], 2, "give one"),
        (["log(gplr) > 0"], 1, "Refuted"),
        (["gplr > 0", "--time-limit", "1e-9"], 3, "Undecided"),
    ],
)
def test_command(cli, arguments, code, printed):
    result = cli("prove", *arguments)
    assert result.exit_code == code and printed in result.output


def test_command_prints_json(cli):
    record = json.loads(cli("prove", "stage_accuracy < accuracy", "--json").stdout)
    assert (record["status"], record["k"], record["holds_from"]) == ("refuted", 2, 3)
