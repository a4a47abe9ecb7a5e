import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest

import nbsym
from nbsym.algebra.catalogue import CATALOGUE
from nbsym.analyses.markers import studying

HCV_ORDER = "0=Blood Donor,1=Hepatitis,2=Fibrosis,3=Cirrhosis"


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    stage = np.repeat([0, 1, 2], [120, 60, 40])
    columns = {"good": rng.normal(2 * stage), "weak": rng.normal(-0.6 * stage), "noise": rng.normal(size=220)}
    columns["weak"][::11] = np.nan
    return pd.DataFrame({"stage": stage, **columns})


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_the_json_follows_the_contract(frame):
    result = strict_json(nbsym.evaluate(frame, stage="stage", markers=["weak", "good"]).to_json())
    assert (result["stages"], result["ranking"]) == (["0", "1", "2"], ["good", "weak"])
    assert result["prevalence"] == pytest.approx([120 / 220, 60 / 220, 40 / 220])
    assert result["r"] == pytest.approx(100 / 120)
    weak = result["markers"]["weak"]
    assert (weak["direction"], weak["missing"], sum(weak["n"])) == ("lower", 20, 200)
    assert (
        weak["estimates"].keys() == weak["validated"].keys() == weak["intervals"].keys() == CATALOGUE.keys()
    )
    assert all(low <= weak["validated"][name] <= high for name, (low, high) in weak["intervals"].items())
    assert all(
        float(low) <= cut <= float(high)
        for cut, (low, high) in zip(weak["cuts"], weak["cut_intervals"], strict=True)
    )


@pytest.mark.parametrize("method", ["empirical", "kernel", "normal", "boxcox"])
def test_every_method_tells_a_good_marker_from_noise(frame, method):
    result = nbsym.evaluate(frame, "stage", ["noise", "good"], method=method, n_resamples=200)
    low, high = result.markers["noise"].intervals["rnb_rule_in"]
    assert low < 0 < high
    assert result.markers["good"].validated["rnb_rule_in"] == pytest.approx(0.75, abs=0.1)
    assert result.comparisons[0].distinguishable


def test_a_seed_fixes_the_numbers_whatever_the_workers_and_the_other_markers(frame):
    def good(markers, **options):
        return nbsym.evaluate(frame, "stage", markers, **options).to_dict()["markers"]["good"]

    assert good(["good"], workers=1) == good(["noise", "good"], workers=2) != good(["good"], rng=1)


def test_a_marker_does_not_differ_from_itself(frame):
    result = nbsym.evaluate(frame.assign(copy=frame.weak), "stage", ["weak", "copy"])
    (pair,) = result.to_dict()["comparisons"]
    assert (pair["differences"]["relative_utility"], pair["intervals"]["relative_utility"]) == (0, [0, 0])
    assert "cannot tell weak apart from copy" in " ".join(str(result).split())


def test_comparisons_use_the_subjects_who_have_both(frame):
    options = {"prevalence": [0.6, 0.3, 0.1], "n_resamples": 100}
    (pair,) = nbsym.evaluate(frame, "stage", ["good", "weak"], **options).comparisons
    complete = nbsym.evaluate(frame.dropna(), "stage", ["good", "weak"], **options).markers
    difference = complete["good"].validated["rnb_rule_in"] - complete["weak"].validated["rnb_rule_in"]
    assert (pair.n, pair.differences["rnb_rule_in"]) == (200, pytest.approx(difference))


def test_markers_measured_in_different_subjects_are_not_compared(frame):
    apart = frame.assign(good=frame.good.where(frame.weak.isna()))
    result = nbsym.evaluate(apart, "stage", ["good", "weak"], n_resamples=20)
    assert not result.comparisons
    assert "not compared" in str(result)


@pytest.mark.parametrize("cases", [1, 3])
def test_a_rare_stage_finishes_and_is_pointed_out(cases):
    data = {
        "stage": [0] * (50 - cases) + [1] * cases,
        "x": np.random.default_rng(0).normal(size=50),
        "y": range(50),
    }
    result = nbsym.evaluate(data, "stage")
    assert np.isfinite(result.markers["x"].validated["rnb_rule_in"])
    assert f"only {cases} in stage 1" in " ".join(str(result).split())


@pytest.mark.parametrize(
    "values", [[1, 3, 2, 4], [5, 5, 5, 5], [-np.inf, 1, 2, np.inf], [1e308, 1.1e308, 1.6e308, 1.7e308]]
)
def test_degenerate_markers_give_a_whole_report(values, tmp_path):
    result = nbsym.evaluate({"stage": [0, 0, 1, 1], "x": values}, "stage")
    assert strict_json(result.to_json())["markers"]["x"]["n"] == [2, 2]
    assert result.report(tmp_path / "report.html").read_text().count("<img") == len(result.summary().charts)


def test_without_resamples_the_estimates_rank(frame):
    result = nbsym.evaluate(frame, "stage", n_resamples=0)
    assert result.markers["good"].validated == {}
    shares = [result.markers[name].estimates["relative_utility"] for name in result.ranking]
    assert shares == sorted(shares, reverse=True)


def test_large_data_use_the_delta_method_by_default():
    stage = np.arange(100_002) % 2
    marker = nbsym.evaluate(
        {"stage": stage, "x": np.random.default_rng(0).normal(stage)}, "stage", prevalence=0.5
    ).markers["x"]
    low, high = marker.intervals["rnb_rule_in"]
    assert not marker.validated
    assert high - low == pytest.approx(2 * 1.96 * np.sqrt(2 * 0.6915 * 0.3085 / 50_001), rel=0.02)
    assert marker.assessment.cut_intervals[0, 0] < 0.5 < marker.assessment.cut_intervals[0, 1]


def test_fixed_cuts_for_each_marker_are_not_flattered(frame):
    result = nbsym.evaluate(frame, "stage", ["good", "weak"], cuts={"good": [1, 3], "weak": [0, -1]})
    assert result.markers["weak"].direction == "lower"
    assert result.markers["good"].validated == result.markers["good"].estimates
    assert result.markers["good"].counts[0].tolist() == (frame.good <= 1).groupby(frame.stage).sum().tolist()


def test_a_matrix_file_is_matched_by_label(frame, tmp_path):
    path = tmp_path / "utility.csv"
    path.write_text("action \\ stage,2,0,1\nwait,-9,0,-3\ntreat,0,-2,0\n")
    from_file = nbsym.evaluate(frame, "stage", ["good"], utility=path, harm=0.1, n_resamples=0)
    marker = from_file.markers["good"]
    assert from_file.to_dict()["utility"] == [[0, -3, -9], [-2, 0, 0]]
    lost = (np.array([[0, 3, 9], [2, 0, 0]]) * marker.counts).sum() / 220
    assert marker.estimates["net_benefit"] == pytest.approx(2 * 120 / 220 - lost - 0.1)


def test_combining_independent_markers_beats_each_and_noise_stays_noise():
    rng = np.random.default_rng(3)
    stage = np.repeat([0, 1, 2], 100)
    signal = {f"m{at}": rng.normal(0.6 * stage) for at in range(4)}
    assert (
        nbsym.evaluate({"stage": stage, **signal}, "stage", combine=True, n_resamples=100).ranking[0]
        == "combined"
    )
    noise = {
        f"m{at}": rng.normal(size=90) for at in range(20)
    }  # fitted in sample, these would give about 0.4
    result = nbsym.evaluate(
        {"stage": np.arange(90) % 3, **noise}, "stage", combine=True, direction="higher", n_resamples=50
    )
    assert result.markers["combined"].validated["rnb_rule_in"] < 0.15


def test_the_combined_model_recovers_the_one_that_made_the_data():
    rng = np.random.default_rng(5)
    x, y = rng.normal(100, 10, 4000), rng.normal(size=4000)
    stage = np.digitize(0.1 * x - 0.5 * y + rng.logistic(size=4000), [10, 12])
    model = nbsym.evaluate({"stage": stage, "x": x, "y": y}, "stage", combine=True, n_resamples=0).combination
    assert (model["intercept"], *model["slopes"].values()) == pytest.approx((-10, 0.1, -0.5), rel=0.12)


@pytest.fixture(scope="module")
def wide():
    rng = np.random.default_rng(4)
    stage = np.repeat([0, 1, 2], 20)
    values = np.round(rng.normal(size=(60, 40)) + np.outer(stage, np.linspace(-1, 1.5, 40)), 1)
    values[rng.random(values.shape) < 0.05] = np.nan
    return pd.DataFrame(values).add_prefix("g").assign(stage=stage)


@pytest.mark.parametrize("n_resamples", [0, 30])
def test_a_screen_gives_each_marker_what_it_gets_alone(wide, n_resamples):
    screen = nbsym.evaluate(
        wide.assign(empty=np.nan), "stage", [*wide.columns[:40], "empty"], n_resamples=n_resamples
    )
    records = screen.to_dict()["markers"]
    for name in wide.columns[:40:3]:
        assert (
            records[name]
            == nbsym.evaluate(wide, "stage", [name], n_resamples=n_resamples).to_dict()["markers"][name]
        )
    assert {name for pair in screen.comparisons for name in (pair.first, pair.second)} == set(
        screen.ranking[:10]
    )
    assert len(screen.to_frame()) == 40
    assert re.search(r"best of 40 markers is flattered.*Markers left out: 1", " ".join(str(screen).split()))


def test_a_wide_screen_resamples_only_its_leaders_by_default(wide, monkeypatch):
    monkeypatch.setattr(studying, "SCREEN_FROM", 30)
    monkeypatch.setattr(studying, "SCREEN_LEADERS", 12)
    result = nbsym.evaluate(wide, "stage")
    assert [bool(marker.validated) for marker in result.leaders()] == [True] * 12 + [False] * 28


def test_names_that_are_markup_stay_text(frame, tmp_path):
    names = ["Aβ_42 & <b>50%", "=1+1"]
    result = nbsym.evaluate(
        frame.rename(columns=dict(zip(["good", "weak"], names, strict=True))), "stage", names, n_resamples=20
    )
    page = result.report(tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<b>50" not in page + result._repr_html_()
    assert r"\_42 \&" in result.to_latex()
    assert "\n=1+1" not in result.to_csv()


def test_the_report_holds_no_subjects_and_says_how_to_rerun(frame, cli, tmp_path):
    import hashlib

    path, report = tmp_path / "cohort.csv", tmp_path / "report.html"
    frame.to_csv(path, index=False)
    assert (
        cli(
            "evaluate", path, "--stage", "stage", "--marker", "good", "--seed", 7, "--report", report
        ).exit_code
        == 0
    )
    page = report.read_text(encoding="utf-8")
    assert hashlib.sha256(path.read_bytes()).hexdigest() in page
    assert "rng=7" in page
    assert not any(f"{value:.8f}"[:-1] in page for value in frame.good)


def test_the_default_criterion_finds_the_benefit_that_youden_misses(shared):
    def rnb(criterion):
        options = {"order": HCV_ORDER, "missing": ["0s=suspect Blood Donor"], "criterion": criterion}
        return (
            nbsym.evaluate(shared("data/hcvdat0.csv"), "Category", ["CHE"], **options)
            .markers["CHE"]
            .estimates["rnb_rule_in"]
        )

    assert (rnb("youden"), rnb("utility")) == pytest.approx((0, 0.27), abs=0.005)


def test_all_the_falling_markers_of_the_alzheimer_data(shared, cli):
    run = cli(
        "evaluate",
        shared("data/AL.csv"),
        "--stage",
        "group",
        "--order",
        "D-,D0,D+",
        "--all-markers",
        "--json",
    )
    result = strict_json(run.stdout)
    assert {marker["direction"] for marker in result["markers"].values()} == {"lower"}
    assert len(result["comparisons"]) == 14 * 13 // 2


def test_an_undeclared_missing_code_is_named(shared, cli):
    command = ("evaluate", shared("data/pbc.sav"), "--stage", "STAGE", "--marker", "BILI", "--json")
    refused = cli(*command)
    assert (refused.exit_code, "-9" in refused.stderr) == (2, True)
    assert strict_json(cli(*command, "--missing", "-9").stdout)["markers"]["BILI"]["n"] == [16, 67, 120, 109]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--marker", "x"], "CN"),
        (["--order", "CN,MCI,AD", "--marker", "y"], "line 3"),
        (["--order", "CN,MCI,AD", "--marker", "xx"], "Did you mean 'x'"),
        (["--order", "CN,MCI,AD", "--marker", "x", "--method", "normal"], "inf at line 4"),
        (["--order", "CN,MCI,AD", "--marker", "x", "--r", "much"], "not a number"),
        (["--order", "CN,MCI,AD", "--marker", "x", "--resamples", "-1"], "whole number"),
        (["--order", "CN,MCI,AD", "--marker", "stage"], "cannot also be a marker"),
        (["--order", "CN,MCI,AD"], "--all-markers"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(cli, tmp_path, arguments, message):
    path = tmp_path / "subjects.csv"
    path.write_text("stage,x,y\nCN,1,1\nMCI,2,<0.5\nAD,inf,3\n")
    run = cli("evaluate", path, "--stage", "stage", *arguments)
    assert (run.exit_code, run.stdout) == (2, "")
    assert message in run.stderr


def test_the_json_of_a_wide_screen_comes_in_pieces_and_is_short_past_the_leaders(wide, monkeypatch):
    wide, options = wide.rename(columns={"g1": 'a "quoted" β'}), {"n_resamples": 0, "quantities": "gplr"}
    whole = nbsym.evaluate(wide, "stage", **options).to_dict()["markers"]
    monkeypatch.setattr(studying, "SCREEN_LEADERS", 3)
    result = nbsym.evaluate(wide, "stage", **options)
    written = strict_json(pickle.loads(pickle.dumps(result)).to_json())
    assert written == result.to_dict()
    assert max(map(len, result.iter_json())) < len(result.to_json()) / 3
    assert [written["markers"][name] == whole[name] for name in result.ranking[:4]] == [True] * 3 + [False]
    for name in result.ranking[3:]:
        short = written["markers"][name]
        assert short.keys() == whole[name].keys() - {"standard_errors"}
        assert {"relative_utility", "gplr"} < short["intervals"].keys() < CATALOGUE.keys()
        assert all(short[kind].items() <= whole[name][kind].items() for kind in ("estimates", "intervals"))
