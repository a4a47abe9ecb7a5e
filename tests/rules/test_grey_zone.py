import json
import pickle

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

import nbsym
from nbsym.cli import main

# The healthy have 1, 2, 3, 5, 7 and the diseased 4, 6, 8, 9, 10.
TEN = {"stage": [0] * 5 + [1] * 5, "x": [1, 2, 3, 5, 7, 4, 6, 8, 9, 10]}


def zone(frame=TEN, *, run=None, **options):
    markers = {"zone": nbsym.GreyZone("x", **options)}
    return nbsym.evaluate(frame, "stage", markers, **{"n_resamples": 0} | (run or {})).markers["zone"]


@settings(max_examples=25, deadline=None)
@given(
    st.integers(0, 10**6),
    st.integers(2, 4),
    st.sampled_from([0.7, 0.9, 1]),
    st.sampled_from([1, -1]),
    st.booleans(),
)
def test_the_zone_is_the_narrowest_that_meets_both_targets(seed, k, target, sign, weighted):
    rng = np.random.default_rng(seed)
    stages, split = np.repeat(np.arange(k), 20), int(rng.integers(1, k))
    x, w = (
        np.round(rng.normal(0.7 * stages), 1),
        rng.uniform(1, 3, len(stages)) if weighted else np.ones(len(stages)),
    )
    ill = stages >= split
    lowest_kept = max(v for v in x if w[ill & (x >= v)].sum() >= target * w[ill].sum() - 1e-9)
    highest_kept = min(v for v in x if w[~ill & (x <= v)].sum() >= target * w[~ill].sum() - 1e-9)
    run = {"split": split} | ({"weights": "w"} if weighted else {})
    direction = "higher" if sign > 0 else "lower"
    found = zone(
        {"x": sign * x, "stage": stages, "w": w},
        sensitivity=target,
        specificity=target,
        direction=direction,
        run=run,
    )
    between = (x >= lowest_kept) & (x <= highest_kept)
    assert found.estimates["indeterminate"] == pytest.approx(w[between].sum() / w.sum())
    assert found.counts[1].sum() == between.sum()
    assert found.rule.crossed == (not between.any())
    assert min(found.estimates["sensitivity"], found.estimates["specificity"]) >= target - 1e-9


def test_each_net_benefit_is_at_its_own_cut():
    found = zone(at=[4.5, 6.5], run={"r": 0.5})
    assert found.counts.tolist() == [[3, 1], [1, 1], [1, 3]]
    expected = {
        "indeterminate": 0.2,
        "sensitivity": 0.8,
        "specificity": 0.8,
        "rnb_rule_out": (0.3 - 0.1 / 0.5) / 0.5,
        "rnb_rule_in": (0.3 - 0.5 * 0.1) / 0.5,
        "npv": 3 / 4,
        "ppv": 3 / 4,
    }
    assert {name: found.estimates[name] for name in expected} == pytest.approx(expected)
    assert 0 < found.intervals["indeterminate"][0] < 0.2 < found.intervals["indeterminate"][1] < 1


@pytest.mark.parametrize(("r", "same_as"), [(0.5, "rnb_rule_out"), (1, "rnb_rule_in"), (2, "rnb_rule_in")])
def test_the_indeterminate_get_the_best_action_without_a_test(r, same_as):
    found = zone(at=[2.5, 6.5], run={"r": r})
    assert found.estimates["relative_utility"] == pytest.approx(found.estimates[same_as])


def test_a_matrix_with_three_rows_values_the_indeterminate():
    found = zone(at=[4.5, 6.5], run={"utility": [[0, -10], [-1, -1], [-5, 0]]})
    assert found.estimates["expected_utility"] == pytest.approx(-10 * 0.1 - 0.2 - 5 * 0.1)


@pytest.mark.parametrize(("r", "cut"), [(0.1, 3.5), (10, 7.5)])
def test_where_the_cuts_cross_the_most_useful_single_cut_meets_both(r, cut):
    found = zone(sensitivity=0.6, specificity=0.6, run={"r": r})
    assert (found.cuts.tolist(), found.rule.crossed, found.estimates["indeterminate"]) == (
        [cut, cut],
        True,
        0,
    )


def test_smooth_cuts_are_quantiles_and_the_direction_is_found():
    found = zone(sensitivity=0.9, specificity=0.95, method=[norm(0), norm(-1)])
    assert found.direction == "lower"
    assert found.cuts == pytest.approx([norm(-1).ppf(0.9), norm(0).ppf(0.05)], abs=1e-8)


def test_it_is_validated_compared_and_predicts():
    rng = np.random.default_rng(0)
    stages = np.repeat([0, 1, 2], 60)
    frame = {"stage": stages, "x": rng.normal(0.7 * stages)}
    markers = {
        "fitted": nbsym.GreyZone("x", sensitivity=0.9, specificity=0.9),
        "published": nbsym.GreyZone("x", at=[0, 1.3]),
        "x": "x",
    }
    result = pickle.loads(pickle.dumps(nbsym.evaluate(frame, "stage", markers, n_resamples=100)))
    fitted = result.markers["fitted"]
    assert fitted.validated["sensitivity"] == pytest.approx(0.9, abs=0.02)
    assert [0.2 < target.held_out_share < 0.9 for target in fitted.targets] == [True, True]
    assert len(result.comparisons) == 3
    predicted = result.markers["published"].rule.predict({"x": [-1, 1, 2, None]})
    assert predicted.tolist()[:3] == ["negative", "indeterminate", "positive"] and predicted.isna()[3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sensitivity": 0.9}, "needs both"),
        ({"sensitivity": 0.9, "specificity": 0.9, "at": [1, 2]}, "not both"),
        ({"sensitivity": 90, "specificity": 0.9}, "sensitivity"),
        ({"at": [4]}, "need 2 cuts"),
        ({"at": [4, 6], "direction": "lower"}, "falling for lower"),
        ({"at": [4, 6], "run": {"utility": np.arange(8).reshape(4, 2) * [-1, 1]}}, "has 4 rows"),
    ],
)
def test_bad_zones_are_refused(options, message):
    with pytest.raises(nbsym.InputError, match=message):
        zone(**options)


def test_zones_and_targets_on_the_command_line(tmp_path):
    pd.DataFrame(TEN).to_csv(path := tmp_path / "ten.csv", index=False)

    def run(*options):
        return CliRunner().invoke(
            main, ["evaluate", str(path), "--stage", "stage", "--marker", "x", *options]
        )

    def cuts(*options):
        markers = json.loads(run("--json", "--resamples", "0", *options).stdout)["markers"]
        return {name: marker["cuts"] for name, marker in markers.items()}

    assert (
        cuts("--grey-zone", "1,0.8")
        == cuts("--grey-zone", "specificity=0.8,sensitivity=1")
        == {"x": [3.5, 5.5]}
    )
    claims = ["--require", "specificity >= 0.8", "--require", "ppv > 0.8 | npv > 2"]
    assert cuts("--grey-zone", "x:at=2,9", *claims) == {"x": [7.5], "x (at=2,9)": [2, 9]}
    assert "at=1.3,2.67 for given cuts" in run("--grey-zone", "1.3,2.67").output
    impossible = run("--require", "sensitivity >= 1 & specificity >= 1")
    assert impossible.exit_code == 2 and "has no cuts that meet" in impossible.output
