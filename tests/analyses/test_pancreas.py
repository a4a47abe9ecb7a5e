"""Debernardi et al. (2020): develop on Cohort1 and validate on Cohort2, beside the same steps in R."""

import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nbsym
from nbsym import Cohort, Cuts, Score

SCORES = {
    "clinical": ["age", "sex"],
    "blood": ["age", "sex", "log(plasma_CA19_9 + 1)"],
    "urine": ["age", "sex", "log(LYVE1)", "log(REG1B)", "log(TFF1)", "log(creatinine)"],
}
R = 0.25
SCRIPT = """
suppressMessages({library(MASS); library(pROC)})
all <- read.csv(file, fileEncoding = "UTF-8-BOM"); all$cancer <- all$diagnosis == 3
first <- all[all$patient_cohort == "Cohort1", ]; second <- all[all$patient_cohort == "Cohort2", ]
say <- function(name, values) cat(name, format(values, digits = 17), "\\n")
judged <- function(name, value, cut) {
    p <- mean(second$cancer); positive <- value > cut
    sensitivity <- mean(positive[second$cancer], na.rm = TRUE)
    specificity <- mean(!positive[!second$cancer], na.rm = TRUE)
    curve <- roc(second$cancer, value, direction = "<", quiet = TRUE)
    benefit <- p * sensitivity - r * (1 - p) * (1 - specificity)
    say(name, c(sensitivity, specificity, benefit, auc(curve), sqrt(var(curve))))
}
best_cut <- function(value) {
    curve <- roc(first$cancer, value, direction = "<", quiet = TRUE)
    min(coords(curve, "best", best.weights = c(1 / r, mean(first$cancer)), transpose = FALSE)$threshold)
}
judged("at_37", second$plasma_CA19_9, 37)
say("CA19_9_cut", best_cut(first$plasma_CA19_9)); judged("CA19_9", second$plasma_CA19_9, best_cut(first$plasma_CA19_9))
for (name in names(terms)) {
    model <- glm(reformulate(terms[[name]], "cancer"), binomial, first, control = list(epsilon = 1e-14))
    cut <- best_cut(predict(model, first))
    say(paste0(name, "_model"), coef(model)); say(paste0(name, "_cut"), cut); judged(name, predict(model, second), cut)
    ordinal <- polr(reformulate(terms[[name]], "factor(diagnosis)"), first, control = list(reltol = 1e-15, maxit = 999))
    say(paste0(name, "_ordinal"), c(-ordinal$zeta[2], coef(ordinal)))
}
"""


@pytest.fixture(scope="module")
def in_r(shared, program):
    terms = ", ".join(f"{name} = c({str(terms)[1:-1]})" for name, terms in SCORES.items())
    given = f"file <- commandArgs(TRUE)[1]; r <- {R}; terms <- list({terms})"
    command = [program("Rscript"), "-", shared("data/pancreas.csv")]
    run = subprocess.run(command, input=given + SCRIPT, capture_output=True, text=True)
    if "there is no package" in run.stderr:
        pytest.skip("R lacks MASS or pROC")
    assert run.returncode == 0, run.stderr
    return {name: np.array(values, float) for name, *values in map(str.split, run.stdout.splitlines())}


def cohort(shared, name, order="1|2,3"):
    return Cohort(shared("data/pancreas.csv"), "diagnosis", order, where={"patient_cohort": name})


def test_rules_made_in_one_cohort_do_in_the_other_as_they_do_in_r(shared, in_r, tmp_path):
    markers = {"CA19_9": "plasma_CA19_9", **{name: Score(terms) for name, terms in SCORES.items()}}
    made = nbsym.evaluate(cohort(shared, "Cohort1"), markers=markers, r=R, n_resamples=50).markers
    for name, marker in made.items():
        assert_allclose(marker.cuts, in_r[f"{name}_cut"], atol=1e-6)
        if name in SCORES:
            assert_allclose(
                [marker.rule.intercept, *marker.rule.slopes.values()], in_r[f"{name}_model"], atol=1e-6
            )

    rules = {name: marker.rule.save(tmp_path / f"{name}.json") for name, marker in made.items()}
    rules["at_37"] = Cuts("plasma_CA19_9", at=[37], direction="higher")
    found = nbsym.validate(rules, cohort(shared, "Cohort2"))
    for name, marker in found.markers.items():
        values = [marker.values[quantity] for quantity in ("sensitivity", "specificity", "nb_rule_in")]
        assert_allclose([*values, marker.vus.estimate, marker.vus.standard_error], in_r[name], atol=1e-9)
    (added,) = (pair for pair in found.comparisons if {pair.first, pair.second} == {"urine", "clinical"})
    gain = in_r[added.first][2] - in_r[added.second][2]
    assert added.differences["net_benefit"] == pytest.approx(gain, abs=1e-9)


@pytest.mark.parametrize("name", SCORES)
def test_three_stages_get_the_regression_of_polr(shared, in_r, name):
    study = cohort(shared, "Cohort1", "1,2,3")
    rule = nbsym.evaluate(study, markers=[Score(SCORES[name])], split=3, n_resamples=0).leaders()[0].rule
    assert_allclose([rule.intercept, *rule.slopes.values()], in_r[f"{name}_ordinal"], atol=1e-4)
