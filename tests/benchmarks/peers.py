"""Each piece of work beside its peer. A case checks that the answers agree before it reports a time."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import RepeatedStratifiedKFold

import nbsym
from tests.benchmarks.timing import KINDS, Row, best_time, measured, sample, timed_in_r

MILLION = 1_000_000


def agree(ours, theirs, tolerance=1e-9):
    np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)


def youden_by_sklearn(values, diseased):
    false_rate, true_rate, thresholds = roc_curve(diseased, values)
    best = np.argmax(true_rate - false_rate)
    return true_rate[best] - false_rate[best], thresholds[best]


def best_cut():
    for kind in KINDS:
        for rows in (MILLION, 10 * MILLION):
            x, y = sample(kind, rows, 2)
            (youden, _), peer = best_time(lambda x=x, y=y: youden_by_sklearn(x, y))
            found, seconds, memory = measured(lambda x=x, y=y: nbsym.cutpoints(x, y), x, y)
            agree(np.trace(found.tau) - 1, youden)
            yield Row(f"`cutpoints`, 2 stages, {rows:,} rows, {kind}", seconds, "roc_curve", peer, 4, memory)
            best, seconds, memory = measured(lambda x=x, y=y: nbsym.roc(x, y).optimal(), x, y)
            agree(best.sensitivity + best.specificity - 1, youden)
            yield Row(f"`roc().optimal()`, {rows:,} rows, {kind}", seconds, "roc_curve", peer, 4, memory)


def five_stages():
    for kind in KINDS:
        x, y = sample(kind, MILLION, 5)
        diseased = y > 0
        (youden, _), peer = best_time(lambda x=x, diseased=diseased: youden_by_sklearn(x, diseased))
        found, seconds, memory = measured(lambda x=x, y=y: nbsym.cutpoints(x, y), x, y)
        agree(found.estimates["rnb_rule_in"], youden)  # at the prior odds they are one quantity
        yield Row(
            f"`cutpoints`, 5 stages, 1 million rows, {kind}", seconds, "roc_curve, 2 stages", peer, 1, memory
        )


def cross_validated_by_sklearn(values, diseased, repeats=200):
    youdens = []
    for train, test in RepeatedStratifiedKFold(n_repeats=repeats, random_state=0).split(values, diseased):
        positive = values[test] >= youden_by_sklearn(values[train], diseased[train])[1]
        youdens.append(positive[diseased[test] == 1].mean() - positive[diseased[test] == 0].mean())
    return np.mean(youdens)


def resampling():
    for rows, target in ((415, 15), (10_000, 4)):
        for kind in KINDS:
            x, y = sample(kind, rows, 3)
            frame, diseased = pd.DataFrame({"x": x, "y": y}), (y > 0).astype(int)
            result, seconds = best_time(
                lambda frame=frame: nbsym.evaluate(frame, "y", ["x"], direction="higher")
            )
            marker = result.markers["x"]
            theirs, peer = best_time(lambda x=x, diseased=diseased: cross_validated_by_sklearn(x, diseased))
            # The loop cuts at an observed value, not midway, which matters when few are diseased.
            agree(marker.validated["rnb_rule_in"], theirs, 0.02 + 1 / diseased.sum())
            _, seconds = best_time(lambda frame=frame: nbsym.evaluate(frame, "y", ["x"]))
            work = f"`evaluate`, 3 stages, 1,000 resamples, {rows:,} rows, {kind}"
            yield Row(work, seconds, "loop over roc_curve", peer, target)
            if rows == 415:
                call = """cutpointr(x = x, class = y, pos_class = 1, neg_class = 0, direction = ">=", metric = youden,
                                    boot_runs = 1000, boot_stratify = TRUE, silent = TRUE)$youden"""
                (youden,), peer = timed_in_r("cutpointr", call, x, diseased)
                agree(marker.estimates["rnb_rule_in"], youden)
                yield Row(work, seconds, "cutpointr", peer, 200)


def resampling_memory():
    x, y = sample("continuous", MILLION, 3)
    data = {"x": x, "y": y}
    _, fewer, _ = measured(lambda: nbsym.evaluate(data, "y", ["x"], n_resamples=10), x, y)
    _, seconds, memory = measured(lambda: nbsym.evaluate(data, "y", ["x"], n_resamples=100), x, y)
    yield Row("`evaluate`, 1 million rows, 100 resamples", seconds, "10 resamples", fewer, None, memory)
    _, seconds, memory = measured(lambda: nbsym.evaluate(data, "y", ["x"]), x, y)
    _, peer = best_time(lambda: youden_by_sklearn(x, y > 0))
    yield Row("`evaluate`, 1 million rows, defaults", seconds, "one roc_curve", peer, None, memory)


def decision_curves():
    from dcurves import dca

    thresholds = np.arange(1, 100) / 100
    for kind in KINDS:
        x, y = sample(kind, MILLION, 2)
        risk = 1 / (1 + np.exp(-x / x.std() - 0.01))
        frame = pd.DataFrame({"risk": risk, "y": y})
        theirs, peer = best_time(lambda frame=frame: dca(frame, "y", ["risk"], thresholds=thresholds))
        ours, seconds, memory = measured(
            lambda risk=risk, y=y: nbsym.decision_curve(risk, y, thresholds).net_benefit, risk, y
        )
        agree(ours, theirs.query("model == 'risk'").net_benefit)
        yield Row(
            f"Decision curve, 99 thresholds, 1 million rows, {kind}", seconds, "dcurves", peer, 25, memory
        )


def areas():
    for kind in KINDS:
        x, y = sample(kind, MILLION, 2)
        theirs, peer = timed_in_r("pROC", 'ci.auc(roc(y, x, levels = 0:1, direction = "<"))[c(1, 3)]', x, y)
        ours, seconds, memory = measured(lambda x=x, y=y: nbsym.roc(x, y).auc_interval, x, y)
        agree(ours, theirs)
        yield Row(f"AUC with DeLong's interval, 1 million rows, {kind}", seconds, "pROC", peer, 8, memory)


def beside_a_sort():
    for kind in KINDS:
        x, y = sample(kind, MILLION, 3)
        _, peer = best_time(lambda x=x: np.sort(x))
        agree(nbsym.vus(x, y > 0).estimate, roc_auc_score(y > 0, x))
        _, seconds, memory = measured(lambda x=x, y=y: nbsym.vus(x, y), x, y)
        yield Row(
            f"VUS with standard error, 1 million rows, {kind}", seconds, "numpy.sort", peer, 1 / 30, memory
        )
        smooth, seconds, memory = measured(lambda x=x, y=y: nbsym.cutpoints(x, y, method="kernel"), x, y)
        agree(smooth.estimates["rnb_rule_in"], youden_by_sklearn(x, y > 0)[0], 0.01)
        yield Row(f"Kernel cuts, 1 million rows, {kind}", seconds, "numpy.sort", peer, 1 / 30, memory)


def growth():
    """Ten times the rows, for the kind of data on which each call grows most."""
    thresholds = np.arange(1, 100) / 100
    calls = {
        "`cutpoints`": nbsym.cutpoints,
        "`vus`": nbsym.vus,
        "`decision_curve`": lambda x, y: nbsym.decision_curve(x, y, thresholds).net_benefit,
        "`evaluate`": lambda x, y: nbsym.evaluate({"x": x, "y": y}, "y", "x"),
    }
    pairs = {name: [] for name in calls}
    for kind in KINDS:
        samples = [sample(kind, rows, 2) for rows in (10 * MILLION, MILLION)]
        risks = [(1 / (1 + np.exp(-x)), y) for x, y in samples]
        for name, call in calls.items():
            pairs[name].append([*(best_time(partial(call, *data))[1] for data in risks), kind])
    for name, found in pairs.items():
        large, small, kind = max(found, key=lambda pair: pair[0] / pair[1])
        yield Row(f"{name}, 10 million rows, {kind}", large, "1 million rows", small, 1 / 13)


CASES = [
    best_cut,
    five_stages,
    resampling,
    resampling_memory,
    decision_curves,
    areas,
    beside_a_sort,
    growth,
]
