"""A quick part of tests/benchmarks/soundness.py, and evidence that it notices an unsound prover."""

import pytest

from nbsym.proof import merging, solver
from nbsym.proof.region import Region
from nbsym.proof.summation import Summation
from tests.benchmarks.soundness import run, share_decided, trial


def test_verdicts_agree_with_brute_force():
    counts, wrong = run(range(144))
    assert wrong == []
    assert share_decided(counts["identity"]) >= 0.99
    assert all(own["proved"] and own["refuted"] for own in counts.values()), counts


def _forgetting_small_k(region, constraint, settle=Region.settle):
    answer = settle(region, constraint)
    region.valid_from = 2
    return answer


def _losing_end_terms(*arguments, spread=Summation._spread):
    return spread(*arguments)[:1]


def _taking_all_as_positive(polynomial, positive, evident=solver.evident_signs):
    return evident(polynomial, positive | set(polynomial.degrees))


@pytest.mark.parametrize(
    ("owner", "name", "fault"),
    [
        (Region, "settle", _forgetting_small_k),
        (Summation, "_spread", _losing_end_terms),
        (merging, "implied", lambda constraint, facts: True),
        (solver, "evident_signs", _taking_all_as_positive),
    ],
)
def test_a_planted_fault_is_caught(monkeypatch, owner, name, fault):
    monkeypatch.setattr(owner, name, fault)
    assert any(trial(seed)[2] for seed in range(150))
