"""Bounds on distances, squares, roots and logarithms, and their plain reasons."""

import json
from pathlib import Path

import pytest

import nbsym
from nbsym.notation.reading import read
from nbsym.notation.text import to_text
from tests.proof.test_models import ALL, JOINT, decided

LISTED = [
    json.loads(line)
    for line in (Path(__file__).parents[1] / "fixtures/bounds.jsonl").read_text().splitlines()
]
EACH, CELLS = "(d, 0, k-1)", "(b, 0, k-1), (d, 0, k-1)"


@pytest.mark.parametrize("row", LISTED, ids=lambda row: row["id"])
def test_listed_bounds(row):
    verdict = nbsym.prove(row["claim"], define=row.get("define", ()), assume=row.get("assume", ()))
    assert (verdict.status, verdict.k) == (row["status"], row.get("k"))


@pytest.mark.parametrize(
    "claim",
    [
        f"Sum(1/rho[d], {EACH}) >= k**2",
        f"Sum(rho[d]*(1 - rho[d]), {EACH}) <= 1 - 1/k",
        f"Sum(rho[d]*log(rho[d]/q[d]), {EACH}) >= 0",
        f"-Sum(rho[d]*log(rho[d]), {EACH}) <= log(k)",
        f"Sum(sqrt(rho[d]), {EACH}) <= sqrt(k)",
        f"Sum(Abs(rho[d] - q[d]), {EACH}) <= 2",
        f"Sum(rho[d]*d**2, {EACH}) >= Sum(rho[d]*d, {EACH})**2",
        f"Abs(Sum(rho[d]*tau[b,d]*(b - d), {CELLS})) <= Sum(rho[d]*tau[b,d]*Abs(b - d), {CELLS})",
        f"MaxOver(rho[d], {EACH}) >= 1/k",
        "Equivalent(log(gplr) > 0, gplr > 1)",
        "1.0986 < log(3) < 1.0987",
    ],
)
def test_textbook_bounds(claim):
    assert nbsym.prove(claim).summary == "proved for every k >= 2"


@pytest.mark.parametrize(
    ("claim", "k", "summary"),
    [
        ("Sum(1/(k - 2), (d, 2, k-1)) >= 1", None, "refuted at k = 2; true for every k >= 3"),
        (
            "Sum(rho[j]/Sum(rho[l], (l,3,k-1)), (j,3,k-1)) == 1",
            None,
            "refuted at k = 2; true for every k >= 4",
        ),
        ("Sum(1/(k - 9), (d, 9, k-1)) == 1", 9, "refuted at k = 9"),
        ("Sum(2/(k - 9), (j, 9, i), (i, 0, k-1)) == k - 8", 9, "refuted at k = 9"),
        ("Sum(1/(i - 9), (j, 10, i), (i, 9, k-1)) == k - 9", 12, "refuted at k = 12"),
        ("Sum(sqrt(k - 10), (d, 9, k-1)) + (k - 9)**2 > 0", 9, "refuted at k = 9"),
    ],
)
def test_a_denominator_or_root_in_an_empty_sum_excuses_nothing(claim, k, summary):
    assert nbsym.prove(claim, k).summary == summary


def test_an_inner_sums_index_is_not_taken_for_the_outer_one():
    row, diagonal = (f"Sum(Abs(Sum(u[{at},j], (j, 0, k-1))), (i, 0, k-1))" for at in "ij")
    assert not nbsym.prove(f"{row} + 10**50*Sum(rho[i], (i, 0, k-1)) >= {diagonal}")  # u is unbounded


@pytest.mark.parametrize("claim", ["log(r*r) != 2*log(r)", "sqrt(2)*sqrt(8) > 4", "exp(log(3)) < 3"])
def test_rounding_never_proves_a_strict_inequality_between_equals(claim):
    assert not nbsym.prove(claim)


@pytest.mark.parametrize(
    "claim", ["log(6) == log(2) + log(3)", "exp(log(r)) == r", "sqrt(r)*sqrt(2) == sqrt(2*r)"]
)
def test_rounding_never_refutes_an_identity(claim):
    assert nbsym.prove(claim, k=2).status != "refuted"


@pytest.mark.parametrize(
    "weight", ["1 - (i - j)**2/(K - 1)**2", "1 - Abs(i - j)/(K - 1)", "KroneckerDelta(i, j)"]
)
def test_weighted_kappa_is_below_one_for_every_number_of_classes(weight):
    sides = {
        "w[i,j]": weight,
        "chance": f"Sum(w[i,j]*Sum(p[i,l], (l, 1, K))*Sum(p[l,j], (l, 1, K)), {ALL})",
        "kappa": f"(Sum(w[i,j]*p[i,j], {ALL}) - chance)/(1 - chance)",
    }
    model = JOINT.extended(
        definitions=[(read(left, JOINT), read(right, JOINT)) for left, right in sides.items()]
    )
    verdict = decided("kappa < 1", model)
    assert verdict.summary == "proved for every K >= 2" and verdict.reasons and not verdict.conditions
    assert decided("kappa >= 0", model).k == 2


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("youden <= k - 1", "each tau[d, d] is at most 1"),
        (f"Sum(rho[d]*tau[b,d]*Abs(b - d), {CELLS}) <= k - 1", "each Abs(b - d) is at most k - 1"),
        ("Sum(W[d]*tau[d,d], (d, 1, k-1)) <= 1", "each tau[d, d] is at most 1 for d >= 1"),
    ],
)
def test_the_plain_reason_is_itself_true(claim, reason):
    (found,) = nbsym.prove(claim).reasons
    assert str(found) == reason
    assert nbsym.prove(
        f"rho[b]*rho[d]*({to_text(found.comparison.rhs)} - {to_text(found.comparison.lhs)}) >= 0"
    )


def _mean(loss):
    return f"Sum(rho[d]*tau[b,d]*{loss}, (b, 0, k-1), (d, 0, k-1))"


def test_the_mean_distance_is_at_most_the_root_mean_square():
    absolute, squared = _mean("Abs(b-d)"), _mean("(b-d)**2")
    assert nbsym.prove(f"{absolute} <= sqrt({squared})", time_limit=60)
    assert nbsym.prove(f"sqrt({squared}) <= {absolute}", k=3).status == "refuted"


def test_quadratic_kappa_is_at_least_minus_one_and_reasons_count_as_the_paper_does():
    paper = Path(nbsym.__file__).parent / "analyses/sources/files/kappa.tex"
    assert nbsym.prove("kappa >= -1", using=paper, time_limit=60)
    assert nbsym.prove("kappa >= -9/10", k=2, using=paper, time_limit=60).status == "refuted"
    assert str(nbsym.prove("D_e > 0", using=paper).reasons[0]).endswith("i == 1, j == K")
