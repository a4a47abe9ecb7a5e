"""Cuts for other criteria beside those for Youden's index, and the data that searches find hardest."""

from functools import partial

import numpy as np
from sklearn.metrics import cohen_kappa_score

import nbsym
from tests.benchmarks.timing import KINDS, Row, best_time, measured, sample

_DISTANCES = "Sum((b - d)**2*rho[d]*{}, (b, 0, k-1), (d, 0, k-1))"
KAPPA = f"1 - {_DISTANCES.format('tau[b,d]')}/{_DISTANCES.format('Sum(rho[c]*tau[b,c], (c, 0, k-1))')}"
MILLION = 1_000_000


def kappa_cuts():
    for stages, rows in ((3, 100_000), (5, 100_000), (3, MILLION)):
        for kind in KINDS:
            x, y = sample(kind, rows, stages)
            found, seconds = best_time(partial(nbsym.cutpoints, x, y, criterion=KAPPA), 0.3)
            youden, peer = best_time(partial(nbsym.cutpoints, x, y, criterion="youden"), 0.3)
            kappas = [
                cohen_kappa_score(np.searchsorted(each.cuts, x), y, weights="quadratic")
                for each in (found, youden)
            ]
            assert kappas[0] >= kappas[1]
            yield Row(
                f"Cuts for kappa, {stages} stages, {rows:,} rows, {kind}", seconds, "for Youden", peer, 1 / 10
            )


def other_aims():
    macro_f1 = "Sum(2*rho[b]*tau[b,b]/(rho[b] + Sum(rho[c]*tau[b,c], (c, 0, k-1))), (b, 0, k-1))"
    aims = {
        "kappa": nbsym.Cuts("x", criterion=KAPPA),
        "sensitivity >= 0.9": nbsym.Cuts("x", require="sensitivity >= 0.9"),
        "a grey zone": nbsym.GreyZone("x", sensitivity=0.9, specificity=0.9),
        "F1": nbsym.Cuts("x", criterion="2*tp/(2*tp + fp + fn)"),
        "macro F1": nbsym.Cuts("x", criterion=macro_f1),
    }
    for rows in (415, 4150):
        frame = dict(zip("xy", sample("continuous", rows, 3), strict=True))
        _, peer = best_time(partial(nbsym.evaluate, frame, "y", ["x"]), 0.3)
        for aim, rule in aims.items():
            _, seconds = best_time(partial(nbsym.evaluate, frame, "y", {"x": rule}), 0.3)
            yield Row(f"`evaluate` for {aim}, {rows:,} rows", seconds, "for net benefit", peer, None)


def hard_data():
    rng = np.random.default_rng(0)
    stages = rng.permutation(np.repeat(np.arange(8), MILLION // 8))
    alike = rng.permutation(MILLION)
    cases = {
        "Exact cuts, 5 stages that hold the same values": (alike // 5 / 7, alike % 5, "empirical"),
        "Kernel cuts, 8 Cauchy stages": (rng.standard_cauchy(MILLION) + stages, stages, "kernel"),
        "Kernel cuts, 8 lognormal stages": (np.exp(3 * rng.normal(stages / 3)), stages, "kernel"),
    }
    for work, (x, y, method) in cases.items():
        _, seconds, memory = measured(partial(nbsym.cutpoints, x, y, method=method), x, y)
        _, peer = best_time(partial(np.sort, x), 0.3)
        yield Row(f"{work}, 1 million rows", seconds, "numpy.sort", peer, 1 / 30, memory)


def many_stages():
    five, ten = (
        best_time(partial(nbsym.cutpoints, *sample("continuous", MILLION, k)), 0.3)[1] for k in (5, 10)
    )
    yield Row("Exact cuts, 10 stages, 1 million rows", ten, "5 stages", five, None)


CASES = [kappa_cuts, other_aims, hard_data, many_stages]
