import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import nbsym

PEERS = json.loads((Path(__file__).parents[1] / "fixtures" / "peers.json").read_text())
AL = ("data/AL.csv", "group", ["D-", "D0", "D+"], -1)
CHEMO = ("data/chemo.csv", "resp", ["Stable-disease", "Partial-response", "Complete-response"], 1)
MARKERS = {"AL.FACTOR1": AL, "AL.zbentd": AL, "chemo.SUV": CHEMO}


@pytest.fixture
def on_peer_data(shared):
    def call(function, marker, **options):
        path, stage, order, sign = MARKERS[marker]
        frame = pd.read_csv(shared(path))
        return function(sign * frame[marker.split(".")[1]], frame[stage], order=order, **options)

    return call


@pytest.mark.parametrize("marker", MARKERS)
def test_normal_cuts_match_diagtest3grp(on_peer_data, marker):
    (theirs,) = PEERS[f"{marker}.DiagTest3Grp.youden.Normal"]["result"]
    found = on_peer_data(nbsym.cutpoints, marker, method="normal", criterion="youden")
    assert found.cuts == pytest.approx([theirs["t.minus"], theirs["t.plus"]], abs=1e-9)
    assert found.estimates["youden_normalized"] == pytest.approx(theirs["youden"], abs=1e-9)


@pytest.mark.parametrize("marker", ["AL.FACTOR1", "chemo.SUV"])
def test_kernel_cuts_reach_at_least_the_local_optimum_of_diagtest3grp(on_peer_data, marker):
    (theirs,) = PEERS[f"{marker}.DiagTest3Grp.youden.KS"]["result"]
    bandwidths = PEERS[f"{marker}.DiagTest3Grp.bandwidths"]["result"]["KS"]
    found = on_peer_data(nbsym.cutpoints, marker, method="kernel", criterion="youden", bandwidth=bandwidths)
    assert theirs["youden"] - 1e-9 <= found.estimates["youden_normalized"] <= theirs["youden"] + 1e-4
    own = on_peer_data(nbsym.cutpoints, marker, method="kernel").fit.parameters["bandwidths"]
    assert own == pytest.approx(np.array(bandwidths) * 0.9 / 1.06)  # their rule has the factor 1.06


@pytest.mark.parametrize("marker", ["AL.FACTOR1", "chemo.SUV"])
def test_box_cox_cuts_are_close_to_diagtest3grp(on_peer_data, marker):
    (theirs,) = PEERS[f"{marker}.DiagTest3Grp.youden.TN"]["result"]
    found = on_peer_data(nbsym.cutpoints, marker, method="boxcox", criterion="youden")
    assert found.estimates["youden_normalized"] == pytest.approx(theirs["youden"], abs=0.01)


def test_a_cost_matrix_matches_thresholdroc(on_peer_data):
    theirs = PEERS["chemo.SUV.ThresholdROC.thres3_costs"]["result"]
    loss = np.array([[0, 2, 4], [1, 0, 1], [3, 1, 0]]).T
    found = on_peer_data(
        nbsym.cutpoints, "chemo.SUV", method="normal", loss=loss, prevalence=[0.25, 0.5, 0.25]
    )
    assert found.cuts == pytest.approx([theirs["t1"], theirs["t2"]], abs=1e-3)


def test_the_two_stage_normal_cut_matches_cutpointr(shared):
    frame = pd.read_csv(shared("data/aSAH.csv"))
    (theirs,) = PEERS["aSAH.s100b.cutpointr.oc_youden_normal"]["result"]
    found = nbsym.cutpoints(frame.s100b, frame.outcome == "Poor", method="normal")
    assert found.cuts[0] == pytest.approx(theirs["optimal_cutpoint"], abs=1e-9)


@pytest.mark.parametrize("marker", MARKERS)
def test_the_empirical_optimum_matches_hum_and_the_volume_bcrocsurface(on_peer_data, marker):
    rates = PEERS[f"{marker}.HUM"]["result"]
    found = on_peer_data(nbsym.cutpoints, marker, criterion="youden")
    assert np.trace(found.tau) == pytest.approx(rates["optSn"] + rates["optSp"] + rates["optS3"], abs=1e-9)
    theirs, volume = PEERS[f"{marker}.bcROCsurface.vus"]["result"], on_peer_data(nbsym.vus, marker)
    assert volume.estimate == pytest.approx(theirs["vus_fit"], abs=1e-9)
    assert volume.standard_error == pytest.approx(theirs["std"], rel=0.1)


def test_a_stage_with_no_interquartile_range_gets_a_positive_bandwidth(on_peer_data):
    found = on_peer_data(nbsym.cutpoints, "AL.zbentd", method="kernel", criterion="youden")
    assert min(found.fit.parameters["bandwidths"]) > 0
    assert np.isfinite(found.cuts).all()


def best_on_a_fine_grid(cdfs, gains):
    """For three results, by trying every ordered pair of grid points."""
    first, second = -np.diff(gains, axis=0) @ np.pad(cdfs, ((0, 0), (1, 1)), constant_values=((0, 0), (0, 1)))
    return (
        gains[-1].sum() + np.where(np.tri(len(first), dtype=bool).T, first[:, None] + second, -np.inf).max()
    )


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([25, 4000]))
def test_kernel_cuts_are_at_least_as_good_as_any_on_a_fine_grid(seed, size):
    rng = np.random.default_rng(seed)
    groups = [
        rng.standard_t(3, size) * rng.uniform(0.5, 2) + stage * rng.uniform(0, 1.5) for stage in range(3)
    ]
    utility, stages = rng.normal(size=(3, 3)) + 4 * np.eye(3), np.repeat(range(3), size)
    found = nbsym.cutpoints(
        np.concatenate(groups), stages, method="kernel", utility=utility, direction="higher"
    )

    def cdfs(points):
        spreads = [0.9 * min(group.std(ddof=1), stats.iqr(group) / 1.34) * size**-0.2 for group in groups]
        return np.array(
            [
                stats.norm.cdf(points[:, None], *both).mean(axis=1)
                for both in zip(groups, spreads, strict=True)
            ]
        )

    assert found.tau.cumsum(axis=0)[:2] == pytest.approx(cdfs(found.cuts).T, abs=1e-6)
    assert (
        found.estimates["expected_utility"]
        >= best_on_a_fine_grid(cdfs(np.linspace(-8, 12, 200)), utility / 3) - 1e-6
    )


@pytest.mark.parametrize(
    "stages",
    [
        [stats.gamma(0.5), stats.gamma(2), stats.lognorm(0.5, scale=4)],
        [stats.uniform(0, 2), stats.uniform(1, 2), stats.uniform(5, 1)],
        [stats.norm(0, 1), stats.norm(1.2, 3), stats.norm(1, 1)],
        [stats.poisson(1), stats.poisson(3), stats.binom(10, 0.7)],
        [stats.cauchy(0), stats.cauchy(1), stats.expon(2)],
    ],
)
def test_given_distributions_are_at_least_as_good_as_any_cuts_on_a_fine_grid(stages):
    found = nbsym.cutpoints(method=stages, prevalence=[0.5, 0.3, 0.2], criterion="youden", direction="higher")
    on_grid = best_on_a_fine_grid(
        np.array([stage.cdf(np.linspace(-5, 15, 1601)) for stage in stages]), np.eye(3)
    )
    assert on_grid - 1e-12 <= np.trace(found.tau) <= on_grid + 1e-3


def test_box_cox_finds_the_log_scale_and_reports_a_shift():
    rng = np.random.default_rng(0)
    stages = np.repeat([0, 1], 20_000)
    values = np.exp(rng.normal(stages))
    found = nbsym.cutpoints(values, stages, method="boxcox")
    assert found.fit.parameters == pytest.approx({"lambda": 0, "shift": 0}, abs=0.02)
    assert found.cuts[0] == pytest.approx(np.exp(0.5), rel=0.03)
    assert "after adding 4" in str(nbsym.cutpoints([-3, 0, 1, 2, 5, 9], [0, 0, 0, 1, 1, 1], method="boxcox"))


@pytest.mark.parametrize("method", ["kernel", "normal", "boxcox"])
def test_smooth_methods_refuse_infinite_values_and_constant_stages(method):
    with pytest.raises(nbsym.InputError, match=r"inf at row 3"):
        nbsym.cutpoints([1, 2, 3, np.inf], [0, 0, 1, 1], method=method)
    with pytest.raises(nbsym.InputError, match="standard deviation there is 0"):
        nbsym.cutpoints([1, 1, 3, 4], [0, 0, 1, 1], method=method)


@pytest.mark.parametrize("seed", range(4))
def test_ruling_out_gaps_loses_nothing_under_heavy_tails(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    stages = np.repeat(np.arange(4), 40)
    values = rng.standard_cauchy(len(stages)) + rng.normal() * stages
    options = {"method": "kernel", "split": 1 + seed % 3, "criterion": ["utility", "youden"][seed % 2]}
    pruned = nbsym.cutpoints(values, stages, **options)
    monkeypatch.setattr(
        "nbsym.rules.search.smooth_optimum.promising_gaps", lambda cdfs, *_: np.ones(cdfs.shape[-1] - 1, bool)
    )
    assert pruned.tau == pytest.approx(nbsym.cutpoints(values, stages, **options).tau, abs=1e-9)
