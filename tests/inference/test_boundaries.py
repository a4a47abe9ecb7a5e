import json
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nbsym
from nbsym.reference import best_cuts_by_search
from tests.rules.large_data import searched_as_large

RATES = ("sensitivity", "specificity", "ppv", "npv", "gplr", "gnlr", "nb_rule_in", "relative_utility")


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(1)
    stage = rng.choice(4, 500, p=[0.3, 0.3, 0.25, 0.15])
    early, late = rng.normal(2.0 * (stage >= 1)), rng.normal(0.3 * stage + 2.0 * (stage == 3))
    return pd.DataFrame({"stage": stage, "early": early, "late": late, "steady": rng.normal(0.9 * stage)})


@pytest.mark.parametrize("value", [{"r": 0.6}, {}])
def test_each_boundary_is_the_two_by_two_table_of_the_stages_pooled_there(frame, value):
    cuts = [0.4, 1.3, 2.2]
    result = json.loads(nbsym.evaluate(frame, "stage", ["steady"], cuts=cuts, **value).to_json())
    boundaries = result["markers"]["steady"]["boundaries"]
    assert [boundary["from_stage"] for boundary in boundaries] == ["1", "2", "3"]
    for stage, (cut, boundary) in enumerate(zip(cuts, boundaries, strict=True), 1):
        (tn, fn), (fp, tp) = counts = pd.crosstab(frame.steady > cut, frame.stage >= stage).to_numpy()
        assert boundary["r"] == pytest.approx(value.get("r", (tp + fn) / (tn + fp)))
        expected = (tp / (tp + fn), tn / (tn + fn), (tp - boundary["r"] * fp) / 500)
        assert [
            boundary["estimates"][name] for name in ("sensitivity", "npv", "nb_rule_in")
        ] == pytest.approx(expected)
        pooled = nbsym.evaluate_table(counts, **value).markers["test"]
        for name in RATES[:-1]:
            assert boundary["standard_errors"][name] == pytest.approx(pooled.standard_errors[name])


def test_each_boundary_has_its_own_leader_and_split_ranks_by_one(frame):
    result = nbsym.evaluate(frame, "stage", ["early", "late"], n_resamples=100)
    assert (result.ranking[0], result.boundary_leaders["1"], result.boundary_leaders["3"]) == (
        "early",
        "early",
        "late",
    )
    split = nbsym.evaluate(frame, "stage", ["early", "late"], split=3, n_resamples=100)
    pooled = nbsym.evaluate(frame, "stage", ["early", "late"], order=[[0, 1, 2], 3], n_resamples=100)
    assert (split.ranking, split.stages, split.r) == (
        ["late", "early"],
        ["0", "1", "2", "3"],
        pytest.approx(pooled.r),
    )
    late, alone = split.markers["late"], pooled.markers["late"]
    assert late.cuts[2] == alone.cuts[0]
    assert [late.estimates[name] for name in RATES] == pytest.approx(
        [alone.estimates[name] for name in RATES]
    )
    assert late.validated["relative_utility"] == pytest.approx(alone.validated["relative_utility"], abs=0.01)
    assert late.estimates["youden"] == pytest.approx(np.trace(late.tau) - 1)
    assert late.boundaries[2].intervals == late.intervals


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(3, 4), st.booleans())
def test_youden_places_the_cuts_on_both_sides_of_the_split(seed, k, coarse):
    rng = np.random.default_rng(seed)
    stages, split = np.repeat(np.arange(k), 7), int(rng.integers(1, k))
    values = np.round(4 * rng.normal(0.7 * stages))
    with searched_as_large(2) if coarse else nullcontext():
        found = nbsym.cutpoints(values, stages, split=split, r=np.pi / 4, direction="higher")
    valued = np.equal.outer(np.arange(k) >= split, np.arange(k) >= split) * np.where(
        np.arange(k) < split, np.pi / 4, 1
    )
    best = best_cuts_by_search(values, stages, valued).maximum
    assert (valued * found.tau).sum() == pytest.approx(best)
    rivals = best_cuts_by_search(values, stages, valued).tables
    same_split = [
        table for table in rivals if (table[split:].sum(axis=0) == found.counts[split:].sum(axis=0)).all()
    ]
    assert np.trace(found.counts) == max(map(np.trace, same_split))


def test_the_level_sets_every_interval(frame, cli, tmp_path):
    frame.to_csv(path := tmp_path / "cohort.csv", index=False)

    def widths(level):
        options = (
            "--stage",
            "stage",
            "--marker",
            "steady",
            "--marker",
            "early",
            "--prevalence",
            "0.3,0.3,0.25,0.15",
        )
        result = json.loads(
            cli("evaluate", path, *options, "--cuts", "0.4,1.3,2.2", "--level", level, "--json").stdout
        )
        spans = (
            result["comparisons"][0]["intervals"]["net_benefit"],
            np.log(1 / np.array(result["markers"]["steady"]["vus"]["interval"]) - 1),
        )
        return np.abs(np.diff(spans)).ravel()

    assert widths(0.8) / widths(0.99) == pytest.approx([1.281552 / 2.575829] * 2)
    marker = nbsym.evaluate_table([[48, 10], [12, 30]], prevalence=0.4, r=0.25, level=0.9).markers["test"]
    error = np.sqrt(0.75 * 0.25 / 40 + 0.375**2 * 0.8 * 0.2 / 60)
    assert marker.intervals["rnb_rule_in"] == pytest.approx(
        [0.675 - 1.644854 * error, 0.675 + 1.644854 * error]
    )


@pytest.mark.parametrize(
    ("options", "message"), [({"level": 95}, "give 0.95"), ({"split": 0}, "one of '1', '2', '3'")]
)
def test_a_bad_level_or_split_is_refused(frame, options, message):
    with pytest.raises(nbsym.InputError, match=message):
        nbsym.evaluate(frame, "stage", **options)
