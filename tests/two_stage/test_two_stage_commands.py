import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from tests.two_stage.test_lecture import WBC

MARKUP = "Aβ_42 & <b>50%"


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    stage = np.arange(120) % 3
    marker = rng.normal(stage).round(2)
    columns = {"stage": stage, MARKUP: marker, "risk": stats.norm.cdf(rng.normal(stage - 1)).round(3)}
    return pd.DataFrame(columns | {"site": np.where(np.arange(120) < 50, "north", "south")})


@pytest.fixture(scope="module")
def study(frame, tmp_path_factory):
    path = tmp_path_factory.mktemp("two_stage") / "study.csv"
    frame.to_csv(path, index=False)
    return ["roc", path, "--stage", "stage", "--split", "2"]


def area(frame, marker):
    cases, controls = frame[marker][frame.stage == 2], frame[marker][frame.stage < 2]
    return stats.mannwhitneyu(cases, controls).statistic / len(cases) / len(controls)


def test_a_table_of_strata(cli):
    result = cli("roc", WBC, "--prevalence", "0.2", "--benefits", "2,1")
    assert result.exit_code == 0 and "is >= 20" in result.stdout and "slope is 2." in result.stdout


def test_several_markers_are_paired_and_only_risks_get_decision_curves(cli, study, frame):
    record = json.loads(
        cli(*study, "--marker", MARKUP, "--marker", "risk", "--thresholds", "1/4", "--json").stdout
    )
    (comparison,) = record["comparisons"]
    assert record["stages"] == ["0|1", "2"] and comparison["paired"]
    assert comparison["difference"] == approx(area(frame, MARKUP) - area(frame, "risk"))
    assert record["markers"][MARKUP]["decision_curve"] is None
    gain = ((frame.risk >= 0.25) * np.where(frame.stage == 2, 1, -1 / 3)).mean()
    assert record["markers"]["risk"]["decision_curve"]["net_benefit"] == approx([gain])


def test_groups_are_compared_unpaired(cli, study, frame):
    (comparison,) = json.loads(cli(*study, "--marker", "risk", "--by", "site", "--json").stdout)[
        "comparisons"
    ]
    assert (comparison["paired"], comparison["n"]) == (False, [50, 70])
    assert comparison["areas"] == approx([area(part, "risk") for _, part in frame.groupby("site")])


def test_every_cut_is_listed_only_on_request(cli, study, frame):
    for flags, expected in (([], False), (["--all-cuts"], True)):
        marker = json.loads(cli(*study, "--marker", "risk", "--json", *flags).stdout)["markers"]["risk"]
        assert (
            marker["all_candidates"]
            == expected
            == (len(marker["candidates"]["cut"]) == frame.risk.nunique() + 1)
        )


def test_the_report_holds_the_figures_and_keeps_names_as_text(cli, study, tmp_path):
    report = tmp_path / "report.html"
    assert cli(*study, "--marker", MARKUP, "--marker", "risk", "--report", report).exit_code == 0
    page = report.read_text()
    assert "<b>50%" not in page and "&lt;b&gt;50%" in page
    assert "line of equal net benefit" in page and "Interventions avoided" in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--marker"),
        (["--marker", "riks"], "Did you mean 'risk'"),
        (["--marker", "stage"], "cannot also be a marker"),
        (["--marker", MARKUP, "--risks"], "risks from 0 to 1"),
        (["--marker", MARKUP, "--thresholds", "0.2"], "at line"),
        (["--marker", "risk", "--no-risks", "--thresholds", "0.2"], "turned off"),
        (["--marker", "risk", "--marker", MARKUP, "--strata", "0.5"], "one marker"),
        (["--marker", "risk", "--by", "risk"], "2 to 50 groups"),
    ],
)
def test_bad_options_exit_2(cli, study, options, message):
    result = cli(*study, *options)
    assert result.exit_code == 2 and message in result.stderr


def test_subjects_without_a_stage_column_are_not_read_as_strata(cli, study):
    result = cli(*study[:2])
    assert result.exit_code == 2 and "--stage" in result.stderr


def test_sample_size(cli, tmp_path):
    options = ["--auc", "0.73", "--power", "0.95", "--ratio", "1.7", "--prevalence", "1/10"]
    record = json.loads(cli("sample-size", *options, "--json", "--report", tmp_path / "plan.html").stdout)
    assert (record["cases"], record["controls"], record["consecutive_total"]) == (30, 51, 300)
    assert "30 cases and 51 controls" in (tmp_path / "plan.html").read_text()
    assert "an area of 0.7779 from 0.5" in cli("sample-size", WBC).stdout
