"""A survey-weighted evaluation beside R's survey package, whose time includes making its replicate design."""

import numpy as np

import nbsym
from tests.benchmarks.peers import agree
from tests.benchmarks.timing import Row, best_time, sample, timed_in_r

ROWS, REPLICATES = 8000, 500
# R gets only the values and the stages, so both sides make the design from the row numbers.
DESIGN = f"""
    row <- seq_len(n) - 1
    d <- data.frame(x, y, w = 1 + row %% 7, psu = row %% 2, stratum = (row %/% 2) %% 25)
    s <- svydesign(~psu, strata = ~stratum, weights = ~w, data = d, nest = TRUE)
    s <- as.svrepdesign(s, type = "subbootstrap", replicates = {REPLICATES})
"""
BEST_YOUDEN = """
    rising <- order(x); ill <- y[rising] > 0
    found <- withReplicates(s, function(w, data) {
        w <- w[rising]
        max(cumsum(w * !ill) / sum(w * !ill) - cumsum(w * ill) / sum(w * ill))
    })
    c(coef(found), SE(found))
"""
SENSITIVITY = """
    found <- svyratio(~I((x > 0.5) * (y > 0)), ~I(1 * (y > 0)), s)
    c(coef(found), SE(found))
"""


def surveys():
    x, y = sample("continuous", ROWS, 3)
    row = np.arange(ROWS)
    data = {"x": x, "y": y, "w": 1.0 + row % 7, "psu": row % 2, "stratum": row // 2 % 25}
    options = {"weights": "w", "cluster": "psu", "survey_strata": "stratum", "n_resamples": REPLICATES}
    for work, rule, name, script in (
        ("cuts chosen", nbsym.Cuts("x"), "rnb_rule_in", BEST_YOUDEN),
        ("cuts given", nbsym.Cuts("x", at=[0.5, 1.2]), "sensitivity", SENSITIVITY),
    ):
        result, seconds = best_time(lambda rule=rule: nbsym.evaluate(data, "y", rule, **options))
        (value, _), peer = timed_in_r("survey", f"{{{DESIGN}{script}}}", x, y)
        agree(result.markers["x"].estimates[name], value)
        yield Row(
            f"Survey design, {work}, {REPLICATES} replicates, {ROWS:,} rows",
            seconds,
            "R's survey",
            peer,
            10,
        )


CASES = [surveys]
