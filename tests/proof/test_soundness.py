"""A quick part of tests/benchmarks/soundness.py, and evidence that it notices an unsound prover."""

import pytest

from nbsym.proof.normal_forms.region import Region
from nbsym.proof.normal_forms.summation import Summation
from nbsym.proof.signs import solver
from tests.benchmarks.soundness import KINDS, run, share_decided, trial


def seeds_of(kinds, below):
    """Those of some kinds of claim in the k-stage model, where trials are quickest."""
    return [
        seed for seed in range(below) if KINDS[seed % len(KINDS)] in kinds and seed // len(KINDS) % 2 == 0
    ]


def test_verdicts_agree_with_brute_force():
    counts, wrong = run(sorted({*range(24), *seeds_of(KINDS[:8], 240)}))
    assert wrong == []
    assert share_decided(counts["identity"]) >= 0.99
    assert all(counts[kind]["proved"] and counts[kind]["refuted"] for kind in KINDS[:8])


def _forgetting_small_k(region, constraint, settle=Region.settle):
    answer = settle(region, constraint)
    region.valid_from = 2
    return answer


def _losing_end_terms(*arguments, spread=Summation._spread):
    return spread(*arguments)[:1]


def _taking_all_as_positive(polynomial, positive, evident=solver.evident_signs):
    return evident(polynomial, positive | set(polynomial.degrees))


@pytest.mark.parametrize(
    ("owner", "name", "fault", "kind"),
    [
        (Region, "settle", _forgetting_small_k, "identity"),
        (Summation, "_spread", _losing_end_terms, "identity"),
        (solver, "evident_signs", _taking_all_as_positive, "logic"),
    ],
)
def test_a_planted_fault_is_caught(monkeypatch, owner, name, fault, kind):
    monkeypatch.setattr(owner, name, fault)
    assert any(trial(seed)[2] for seed in seeds_of([kind], 1200))
