"""Small documents with the verdict that each display must get, and random ones beside a brute-force oracle."""

import json
import pickle
import random
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

import nbsym

FIXTURES = Path(__file__).parents[1] / "fixtures"
CASES = [json.loads(line) for line in (FIXTURES / "manuscript_cases.jsonl").read_text("utf-8").splitlines()]
ONE_LINERS = [
    line.split(" | ", 1) for line in (FIXTURES / "manuscript_verdicts.txt").read_text("utf-8").splitlines()
]
FLAGS = {"refuted", "undecided", "unreadable"}


def checked(folder, text, name="paper.tex"):
    (folder / name).write_text(text, encoding="utf-8")
    return nbsym.check(folder / name)


def meets(expected, found):
    if expected.startswith("not"):
        return bool(found) and expected[4:] not in found
    if expected == "flagged":
        return bool(found & FLAGS)
    return expected in found and (expected in FLAGS or not found & FLAGS)


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_cases(tmp_path, case):
    for name, text in case.get("beside", {}).items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    result = checked(tmp_path, case["text"], case["file"])
    for span, expected in case["expect"].items():
        first, *_, last = [int(line) for line in span.split("-")] * 2
        inside = [
            each
            for each in result.equations
            if first <= each.line <= last and each.file.endswith(case["file"])
        ]
        assert meets(expected, {link.status for each in inside for link in each.links})
    if "exit" in case:
        assert (result.status in FLAGS) == (case["exit"] != "0")


@pytest.mark.parametrize(("expected", "text"), ONE_LINERS, ids=range(1, len(ONE_LINERS) + 1))
def test_one_liners(tmp_path, expected, text):
    found = [equation.status for equation in checked(tmp_path, text).equations]
    assert all(meets(each, {status}) for each, status in zip(expected.split(), found, strict=True)), found


def test_a_verdict_names_what_it_used(tmp_path):
    text = "Let $w = t/(1-t)$.\n\nIf $Se = Sp$ then\n\\[ w (1-t) FNR = t \\cdot FPR \\]"
    (link,) = checked(tmp_path, text).equations[0].links
    assert link.status == "proved"
    assert [(used.kind, used.line) for used in link.used] == [("definition", 1), ("hypothesis", 3)]


def test_a_verdict_names_the_outcomes_that_it_took_as_all(tmp_path):
    (link,) = checked(tmp_path, r"\[ P(Y=0) + P(Y=1) + P(Y=2) = 1 \]").equations[0].links
    assert (link.status, link.exhaustive) == ("proved", ("Y: 0, 1, 2",))


def test_a_counterexample_is_in_the_authors_symbols_and_breaks_the_link(tmp_path):
    result = checked(tmp_path, r"\[ P(A|B) = \frac{P(B|A) P(B)}{P(A)} \]")
    (link,) = pickle.loads(pickle.dumps(result)).equations[0].links
    at = {name: Fraction(value) for name, value in link.counterexample.items()}
    assert at["P(A|B)"] * at["P(B)"] == at["P(B|A)"] * at["P(A)"]
    assert [Fraction(side) for side in link.sides] == [at["P(A|B)"], at["P(B|A)"] * at["P(B)"] / at["P(A)"]]
    assert link.sides[0] != link.sides[1]


def test_a_repair_is_the_authors_own_latex_and_is_proved(tmp_path):
    (link,) = checked(tmp_path, r"\[ FP = \sum_{i=1}^{k-1} \rho_0 \tau_{0i} \]").equations[0].links
    assert link.repair == r"FP = \sum_{i=1}^{k-1} \rho_0 \tau_{i0}"
    assert checked(tmp_path, rf"\[ {link.repair} \]").status == "proved"


def test_a_qualifier_gives_the_condition_under_which_the_link_holds(tmp_path):
    (link,) = checked(tmp_path, r"For this cost ratio, \[ RNB^{RI} = Se + Sp - 1 \]").equations[0].links
    assert link.status == "undecided"
    assert (
        checked(tmp_path, rf"\[ RNB^{{RI}} = Se + Sp - 1 \text{{ if }} {link.holds_when} \]").status
        == "proved"
    )


def random_event(rng, depth=2):
    """Its LaTeX, and the outcomes of A, B and C at which it happens."""
    outcomes = set(product((0, 1), repeat=3))
    if not depth or rng.random() < 0.4:
        place, is_denied = rng.randrange(3), rng.random() < 0.3
        latex = rng.choice([r"\bar @", "@^c", r"\neg @"]) if is_denied else "@"
        return latex.replace("@", "ABC"[place]), {each for each in outcomes if each[place] != is_denied}
    (one, first), (other, second) = random_event(rng, depth - 1), random_event(rng, depth - 1)
    return rng.choice(
        [(rf"({one} \cap {other})", first & second), (rf"({one} \cup {other})", first | second)]
    )


def test_random_laws_of_probability_agree_with_counting(tmp_path):
    rng, lines, truths = random.Random(0), [], []
    weights = {outcome: rng.randrange(1, 10**6) for outcome in product((0, 1), repeat=3)}

    def chance(event):
        return Fraction(sum(weights[outcome] for outcome in event), sum(weights.values()))

    for _ in range(40):
        (x, one), (y, other), sign = random_event(rng), random_event(rng), rng.choice("+-")
        shared = chance(one & other) * (1 if sign == "+" else -1)
        lines.append(rf"\section{{}} \[ P({x} \cup {y}) = P({x}) + P({y}) {sign} P({x} \cap {y}) \]")
        truths.append(chance(one | other) == chance(one) + chance(other) + shared)
    found = [equation.status for equation in checked(tmp_path, "\n".join(lines)).equations]
    assert [status == "proved" for status in found] == truths
    assert found.count("refuted") >= 0.7 * truths.count(False)


def test_random_arithmetic_is_proved_just_when_it_is_rounded_rightly(tmp_path):
    rng, lines, truths = random.Random(1), [], []
    for _ in range(60):
        hits, misses, places = rng.randrange(1, 900), rng.randrange(1, 900), rng.randrange(2, 5)
        printed = f"{hits / (hits + misses) + rng.choice([0, 0, 10**-places]):.{places}f}"
        lines.append(rf"\[ \frac{{{hits}}}{{{hits} + {misses}}} = {printed} \]")
        truths.append(abs(Fraction(printed) - Fraction(hits, hits + misses)) <= Fraction(1, 2 * 10**places))
    found = [equation.status for equation in checked(tmp_path, "\n".join(lines)).equations]
    assert found == ["proved" if truth else "refuted" for truth in truths]
