"""Weights, clusters and survey strata."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nbsym
from nbsym.analyses.inputs.settings import SettingOptions
from nbsym.inference.resampling import Bootstrap, Folds

DESIGN = {"weights": "w", "cluster": "psu", "survey_strata": "region"}
GIVEN = {"a": nbsym.Cuts("x", at=[0.5, 1.5]), "b": nbsym.Cuts("y", at=[0.3, 0.9])}
IN_R = """
suppressMessages(library(survey)); d <- read.csv("{path}")
d$ill <- 1 * (d$stage > 0); d$a <- 1 * (d$x > 0.5); d$b <- 1 * (d$y > 0.3); d$f <- 1 * (d$sex == "f")
d$late <- 1 * (d$stage > 1); d$high <- 1 * (d$x > 1.5)
s <- svydesign(ids = {ids}, strata = {strata}, weights = ~w, data = d, nest = TRUE)
show <- function(found) cat(sprintf("%.15g", c(coef(found), SE(found))), "\\n")
show(svyratio(~I(a * ill), ~ill, s))
show(svyratio(~I(a * ill), ~a, s))
show(svymean(~I(a * ill - 0.5 * a * (1 - ill)), s))
show(svyratio(~I(high * late), ~late, s))
show(svymean(~I((a - b) * (ill - 0.5 * (1 - ill))), s))
show(svyratio(~I(a * ill), ~ill, subset(s, sex == "f")))
totals <- svytotal(~cbind(af = a * ill * f, nf = ill * f, am = a * ill * (1 - f), nm = ill * (1 - f)), s)
names(totals) <- c("af", "nf", "am", "nm")
show(svycontrast(totals, quote(af / nf - am / nm)))
cat(degf(s), 0, "\\n")
"""


@pytest.fixture(scope="module")
def survey():
    rng = np.random.default_rng(0)
    unit = rng.integers(24, size=1500)
    stage = np.digitize(rng.normal(rng.normal(0, 0.4, 24)[unit]), [0, 0.9])
    return pd.DataFrame(
        {
            "stage": stage,
            "x": rng.normal(stage + rng.normal(0, 0.5, 24)[unit]),
            "y": rng.normal(0.6 * stage),
            "w": rng.lognormal(-0.4 * stage, 0.6),
            "psu": unit % 3,
            "region": unit // 3,
            "sex": rng.choice(["f", "m"], 1500),
        }
    )


@pytest.mark.parametrize("clustered", [True, False])
def test_given_cuts_agree_with_the_survey_package(survey, clustered, program, tmp_path):
    survey.to_csv(path := tmp_path / "survey.csv", index=False)
    script = IN_R.format(
        path=path.as_posix(), ids="~psu" if clustered else "~1", strata="~region" if clustered else "NULL"
    )
    run = subprocess.run([program("Rscript"), "-e", script], capture_output=True, text=True)
    if "no package called" in run.stderr:
        pytest.skip("R's survey package is not installed")
    *theirs, (freedom, _) = np.loadtxt(run.stdout.splitlines())
    design = DESIGN if clustered else {"weights": "w"}
    result = nbsym.evaluate(survey, "stage", GIVEN, r=0.5, by="sex", **design)
    critical = stats.t.ppf(0.975, freedom) if clustered else stats.norm.ppf(0.975)

    def single(found, name):
        return found.estimates[name], found.standard_errors[name]

    def difference(pair, name):
        return pair.differences[name], np.ptp(pair.intervals[name]) / 2 / critical

    marker = result.markers["a"]
    pair = nbsym.evaluate(survey, "stage", GIVEN, r=0.5, quantities="nb_rule_in", **design).comparisons[0]
    women = nbsym.evaluate(survey, "stage", GIVEN, r=0.5, where={"sex": "f"}, **design).markers["a"]
    ours = [
        *(single(marker, name) for name in ("sensitivity", "ppv", "nb_rule_in")),
        single(marker.boundaries[1], "sensitivity"),
        difference(pair, "nb_rule_in"),
        single(women, "sensitivity"),
        difference(result.group_differences["a"][0], "sensitivity"),
    ]
    assert np.array(ours) == pytest.approx(np.array(theirs), rel=1e-9)
    assert result.groups["f"].markers["a"].intervals == women.intervals


@pytest.mark.parametrize("method", ["empirical", "kernel", "normal", "boxcox"])
def test_whole_weights_choose_the_cuts_of_repeated_rows(survey, method):
    times = np.ceil(survey.w * 2).astype(int)
    options = {"method": method, "r": 0.5} | ({"bandwidth": 0.3} if method == "kernel" else {})
    weighted = nbsym.cutpoints(survey.x, survey.stage, weights=times, **options)
    repeated = nbsym.cutpoints(np.repeat(survey.x, times), np.repeat(survey.stage, times), **options)
    # The normal fits differ only in the n - 1 of their variances.
    tolerance = 1e-9 if method in ("empirical", "kernel") else 3e-3
    assert weighted.cuts == pytest.approx(repeated.cuts, abs=tolerance)
    assert weighted.tau == pytest.approx(repeated.tau, abs=tolerance)
    assert weighted.counts.sum() == len(survey)


def test_the_weighted_volume_is_that_of_repeated_rows(survey):
    times, values = np.ceil(survey.w * 2).astype(int), survey.x.round(1)
    for direction in ("higher", "lower"):
        repeated = nbsym.vus(np.repeat(values, times), np.repeat(survey.stage, times), direction=direction)
        assert nbsym.vus(values, survey.stage, weights=times, direction=direction).estimate == pytest.approx(
            repeated.estimate
        )


def test_copies_of_a_subject_in_one_cluster_add_nothing(survey):
    few = survey.head(400).assign(subject=range(400))
    alone = nbsym.evaluate(few, "stage", ["x", "y"], n_resamples=200)
    copied = nbsym.evaluate(
        pd.concat([few] * 4, ignore_index=True), "stage", ["x", "y"], cluster="subject", n_resamples=200
    )
    one, four = alone.markers["x"], copied.markers["x"]
    assert four.validated["rnb_rule_in"] == pytest.approx(one.validated["rnb_rule_in"], abs=0.01)
    assert four.standard_errors["rnb_rule_in"] == pytest.approx(one.standard_errors["rnb_rule_in"], rel=0.06)
    assert four.vus.standard_error == pytest.approx(one.vus.standard_error, rel=0.05)
    widths = [np.ptp(found.comparisons[0].intervals["rnb_rule_in"]) for found in (alone, copied)]
    assert widths[1] == pytest.approx(widths[0], rel=0.1)


def test_the_scale_of_the_weights_changes_nothing(survey):
    def intervals(scale):
        scaled = survey.assign(w=scale * survey.w)
        return (
            nbsym.evaluate(scaled, "stage", ["x"], n_resamples=50, **DESIGN).markers["x"].arrays["intervals"]
        )

    assert intervals(2.0**-30) == pytest.approx(intervals(2.0**40), nan_ok=True)


def test_folds_hold_out_whole_clusters_and_replicates_have_the_designs_variance(survey):
    cohort = nbsym.Cohort(survey.assign(psu=survey.psu % 2), "stage", **DESIGN)
    setting, rng = SettingOptions().for_cohort(cohort), np.random.default_rng(0)
    held_out = pd.DataFrame(Folds(cohort, setting).draw(rng, 10).weights.T == 0)
    assert held_out.groupby(cohort.design.clusters).nunique().max().max() == 1
    assert (held_out.sum(axis=1) == 2).all()
    totals = Bootstrap(cohort, setting).draw(rng, 2000).weights @ survey.x
    by_cluster = (survey.w * survey.x).groupby([survey.region, survey.psu % 2]).sum().unstack()
    assert totals.var() == pytest.approx(((by_cluster[0] - by_cluster[1]) ** 2).sum(), rel=0.1)


def test_a_stage_that_lies_in_one_cluster_still_gives_a_result(survey):
    rare = survey[(survey.stage < 2) | ((survey.psu == 0) & (survey.region == 0))]
    marker = nbsym.evaluate(rare, "stage", ["x"], n_resamples=50, **DESIGN).markers["x"]
    assert np.isfinite([marker.validated["youden"], *marker.intervals["youden"]]).all()


def test_an_interval_stops_at_the_test_that_is_always_wrong(survey):
    two = survey.assign(psu=(survey.stage == 0) ^ (survey.index % 25 == 0))
    marker = nbsym.evaluate(two.head(120), "stage", ["y"], cluster="psu", n_resamples=50).markers["y"]
    assert marker.intervals["rnb_rule_in"][0] == pytest.approx(-1)  # Se - (1 - Sp), at the prior odds


def test_the_clusters_of_the_mouse_neurons_widen_the_volume(shared):
    def interval(**design):
        order = ["L4", "L5 PT", "L2/3 IT"]
        found = nbsym.evaluate(
            shared("data/MouseNeurons.rda"), "subclass_label", ["Lamp5_cpm"], order, n_resamples=0, **design
        )
        return found.markers["Lamp5_cpm"].vus.interval

    assert interval() == pytest.approx((0.40, 0.50), abs=0.006)
    assert interval(cluster="genotype_id") == pytest.approx((0.37, 0.68), abs=0.03)


def test_nhanes_agrees_with_the_survey_package(shared, cli):
    design = ("--weights", "WTMECPRP", "--cluster", "SDMVPSU", "--survey-strata", "SDMVSTRA")
    run = cli(
        "evaluate",
        shared("data/nhanes.csv"),
        "--stage",
        "gly",
        "--marker",
        "RIDAGEYR",
        "--cuts",
        "45,60",
        *design,
        "--json",
    )
    marker = json.loads(run.stdout)["markers"]["RIDAGEYR"]
    # svyratio(~I((RIDAGEYR > 45) * (gly > 0)), ~I(1 * (gly > 0)), design), in survey 4.1
    assert (marker["estimates"]["sensitivity"], marker["standard_errors"]["sensitivity"]) == pytest.approx(
        (0.786985581212, 0.0140014206369), rel=1e-9
    )
