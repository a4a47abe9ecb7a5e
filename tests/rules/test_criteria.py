"""Cuts for any criterion and any target, against trying every placement with formulas written out by hand."""

import re
from itertools import combinations_with_replacement

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.stats import norm

import nbsym
from nbsym.analyses.inputs.settings import SettingOptions
from nbsym.inference.resampling import Bootstrap
from nbsym.rules.search.options import MOST_PLACEMENTS_IN_A_RESAMPLE, Search
from tests.rules.large_data import searched_as_large

EACH = "(b, 0, k-1), (d, 0, k-1)"
MARGIN = "Sum(rho[c]*tau[b,c], (c, 0, k-1))"
KAPPA = f"1 - Sum((b - d)**2*rho[d]*tau[b,d], {EACH})/Sum((b - d)**2*rho[d]*{MARGIN}, {EACH})"
DISTANCE = f"Sum(Abs(b - d)*rho[d]*tau[b,d], {EACH})"
MACRO_F1 = f"Sum(2*rho[b]*tau[b,b]/(rho[b] + {MARGIN}), (b, 0, k-1))"
EXACT_AMONG_POSITIVE = "Sum(rho[d]*tau[d,d], (d, 1, k-1))/(tp + fp)"


def gaps(p):
    return np.abs(np.subtract.outer(*[np.arange(len(p))] * 2))


def recalls(p):
    return np.diag(p) / p.sum(axis=0)


def sensitivity(p, split=1):
    return p[split:, split:].sum() / p[:, split:].sum()


def specificity(p, split=1):
    return p[:split, :split].sum() / p[:, :split].sum()


# Each is a function of the joint shares, with results in rows; a loss is negated.
CRITERIA = {
    KAPPA: lambda p: (
        1 - (gaps(p) ** 2 * p).sum() / (gaps(p) ** 2 * np.outer(p.sum(axis=1), p.sum(axis=0))).sum()
    ),
    DISTANCE: lambda p: -(gaps(p) * p).sum(),
    MACRO_F1: lambda p: (2 * np.diag(p) / (p.sum(axis=0) + p.sum(axis=1))).sum(),
    EXACT_AMONG_POSITIVE: lambda p: np.diag(p)[1:].sum() / p[1:].sum(),
    "2*tp/(2*tp + fp + fn)": lambda p: 2 * p[1:, 1:].sum() / (p[1:].sum() + p[:, 1:].sum()),
    "gplr": lambda p: sensitivity(p) / (p[1:, 0].sum() / p[:, 0].sum()),
    "Min(tau[0,0], tau[k-1,k-1])": lambda p: min(recalls(p)[[0, -1]]),
    "utility": lambda p: sensitivity(p) + specificity(p),  # at the prior odds
    "youden": lambda p: recalls(p).sum(),
}
CLOSE = 1e-12
TARGETS = {
    None: lambda p: True,
    "sensitivity >= 0.8": lambda p: sensitivity(p) >= 0.8 - CLOSE,
    "specificity > 0.5 & tau[k-1,k-1] >= 0.6": lambda p: (
        specificity(p) > 0.5 + CLOSE and recalls(p)[-1] >= 0.6 - CLOSE
    ),
    "tau[d,d] >= 0.3": lambda p: recalls(p).min() >= 0.3 - CLOSE,
    "ppv >= 0.9 | npv >= 0.9": lambda p: (
        np.fmax(p[1:, 1:].sum() / p[1:].sum(), p[0, 0] / p[0].sum()) >= 0.9 - CLOSE
    ),
}


def sample(seed, k, size, digits=1):
    rng = np.random.default_rng(seed)
    stages = np.repeat(np.arange(k), rng.integers(size // 2 + 1, size + 1, k))
    return np.round(rng.normal(0.9 * stages), digits), stages


def joint(values, stages, cuts, weights=None):
    table = np.zeros((len(cuts) + 1, stages.max() + 1))
    np.add.at(table, (np.searchsorted(cuts, values), stages), 1 if weights is None else weights)
    return table / table.sum()


@np.errstate(all="ignore")
def best_by_trying_all(values, stages, criterion, target=lambda p: True, weights=None, signs=(1, -1)):
    tables = (
        joint(sign * values, stages, cuts, weights)
        for sign in signs
        for cuts in combinations_with_replacement([-np.inf, *np.unique(sign * values)], stages.max())
    )
    return max(filter(np.isfinite, (criterion(p) for p in tables if target(p))), default=None)


def joint_of(found, values, stages, weights=None):
    sign = 1 if found.direction == "higher" else -1
    return joint(sign * values, stages, sign * found.cuts, weights)


@pytest.mark.parametrize("criterion", CRITERIA)
@settings(max_examples=12, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from([2, 3, 3, 4]), st.sampled_from(list(TARGETS)), st.booleans())
def test_the_best_cuts_that_meet_the_target(criterion, seed, k, target, weighted):
    values, stages = sample(seed, k, 12 // k + 2, digits=int(k < 4))
    weights = np.random.default_rng(seed).uniform(1, 3, len(values)) if weighted else None
    best = best_by_trying_all(values, stages, CRITERIA[criterion], TARGETS[target], weights)
    options = {"criterion": criterion, "require": target, "weights": weights}
    if best is None:
        with pytest.raises(nbsym.InputError, match="has no cuts that meet"):
            nbsym.cutpoints(values, stages, **options)
        return
    table = joint_of(nbsym.cutpoints(values, stages, **options), values, stages, weights)
    with np.errstate(all="ignore"):
        assert TARGETS[target](table)
    assert CRITERIA[criterion](table) == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize("criterion", [KAPPA, "utility"])
@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_a_marker_of_noise_gets_the_better_direction_whichever_seemed_likelier(criterion, seed):
    values, stages = np.random.default_rng(seed).normal(size=12), np.arange(12) % 3
    found = nbsym.cutpoints(values, stages, criterion=criterion, require="sensitivity >= 0.8")
    best = best_by_trying_all(values, stages, CRITERIA[criterion], TARGETS["sensitivity >= 0.8"])
    assert CRITERIA[criterion](joint_of(found, values, stages)) == pytest.approx(best, abs=1e-9)


def test_kappa_is_scikit_learns():
    metrics = pytest.importorskip("sklearn.metrics")
    values, stages = sample(1, 3, 8)
    scores = [
        metrics.cohen_kappa_score(np.searchsorted(cuts, values), stages, weights="quadratic")
        for cuts in combinations_with_replacement(np.unique(values), 2)
    ]
    found = nbsym.cutpoints(values, stages, criterion=KAPPA)
    assert found.fit.parameters == {"search": "exact", "minimised": False}
    ours = metrics.cohen_kappa_score(np.searchsorted(found.cuts, values), stages, weights="quadratic")
    assert ours == pytest.approx(max(scores))


@pytest.mark.parametrize("criterion", [KAPPA, DISTANCE, EXACT_AMONG_POSITIVE])
def test_filling_in_a_coarse_grid_finds_what_the_full_one_does(criterion):
    values, stages = sample(2, 4, 600, digits=4)
    full = nbsym.cutpoints(-values, stages, criterion=criterion)
    with searched_as_large(8):
        coarse = nbsym.cutpoints(-values, stages, criterion=criterion)
    assert CRITERIA[criterion](joint_of(coarse, -values, stages)) == pytest.approx(
        CRITERIA[criterion](joint_of(full, -values, stages)), abs=1e-10
    )


def test_a_search_that_cannot_try_everything_says_so_and_comes_close(monkeypatch):
    values, stages = sample(3, 4, 40, digits=3)
    exhaustive = nbsym.cutpoints(values, stages, criterion=MACRO_F1)
    monkeypatch.setattr(Search.choose, "__defaults__", (MOST_PLACEMENTS_IN_A_RESAMPLE,))
    local = nbsym.cutpoints(values, stages, criterion=MACRO_F1)
    assert [found.fit.parameters["search"] for found in (exhaustive, local)] == ["exhaustive", "local"]
    best, reached = (CRITERIA[MACRO_F1](joint_of(found, values, stages)) for found in (exhaustive, local))
    assert best * 0.99 <= reached <= best
    with pytest.raises(nbsym.InputError, match="a local search found none"):
        nbsym.cutpoints(values, stages, require="tau[d,d] >= 0.95")


def test_a_target_may_name_a_users_quantities():
    values, stages = sample(7, 3, 10)
    define = [f"kappa := {KAPPA}", "recall[d] := tau[d,d]"]
    found = nbsym.cutpoints(
        values, stages, criterion="kappa", require=["recall[2] >= 0.9", "kappa > 0"], define=define
    )
    best = best_by_trying_all(values, stages, CRITERIA[KAPPA], lambda p: recalls(p)[2] >= 0.9)
    assert found.estimates["kappa"] == pytest.approx(best)


def test_a_marker_that_cannot_meet_the_target_is_named_and_the_others_go_on():
    frame = {"stage": [0, 0, 0, 1, 1, 1], "good": [1, 2, 3, 4, 5, 6], "poor": [1, 6, 3, 4, 5, 2]}
    result = nbsym.evaluate(frame, "stage", ["good", "poor"], require="accuracy >= 0.9", n_resamples=0)
    assert result.ranking == ["good"]
    assert "has no cuts that meet accuracy >= 0.9" in " ".join(str(result).split())
    assert "has no cuts" in result.to_dict()["unusable"]["poor"]


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_where_the_order_of_the_cuts_defeats_a_target_the_nearest_cuts_are_named(seed):
    values, stages = np.random.default_rng(seed).normal(size=12), np.arange(12) % 3
    values[[0, 2]] = 9, -9  # so that no cuts find both of these subjects
    with pytest.raises(nbsym.InputError, match="The nearest give") as refusal:
        nbsym.cutpoints(values, stages, require="specificity >= 1 & tau[2,2] >= 1", direction="higher")
    named = sum(map(float, re.findall(r" = (\d(?:\.\d+)?)", str(refusal.value))))
    assert named == pytest.approx(
        best_by_trying_all(values, stages, lambda p: recalls(p)[[0, 2]].sum(), signs=[1])
    )


def test_a_target_refers_to_the_split():
    values, stages = sample(4, 3, 10)
    found = nbsym.cutpoints(values, stages, split=2, criterion="specificity", require="sensitivity >= 0.9")
    best = best_by_trying_all(values, stages, lambda p: specificity(p, 2), lambda p: sensitivity(p, 2) >= 0.9)
    assert found.estimates["specificity"] == pytest.approx(best)


def test_of_equally_sensitive_cuts_the_most_specific_is_taken():
    found = nbsym.cutpoints(
        [1, 2, 3, 5, 4, 6], [0, 0, 0, 0, 1, 1], criterion="sensitivity", require="specificity >= 1/4"
    )
    assert found.cuts == [3.5]


def test_smooth_distributions_meet_a_target_at_its_quantile():
    found = nbsym.cutpoints(method=[norm(0), norm(1)], prevalence=[0.7, 0.3], require="sensitivity >= 0.9")
    assert found.cuts == pytest.approx([norm(1).ppf(0.1)], abs=1e-8)


def test_kappa_under_smooth_distributions_is_an_optimisers():
    sources, rho = [norm(0), norm(1, 1.5), norm(3)], np.array([0.5, 0.3, 0.2])

    def loss(cuts):
        return -CRITERIA[KAPPA](rho * np.diff([[0, *source.cdf(cuts), 1] for source in sources]).T)

    expected = minimize(loss, [0.5, 2], method="Nelder-Mead", options={"xatol": 1e-9, "fatol": 1e-15}).x
    assert nbsym.cutpoints(method=sources, prevalence=rho, criterion=KAPPA).cuts == pytest.approx(
        expected, abs=1e-5
    )


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    "options",
    [
        {"criterion": KAPPA},
        {"criterion": MACRO_F1},
        {"criterion": DISTANCE},
        {"require": "sensitivity >= 0.8"},
    ],
    ids=str,
)
def test_resamples_are_fitted_together_as_each_would_be_alone(options, sign):
    values, stages = sample(5, 3, 14, digits=2)
    values *= sign
    cohort = nbsym.Cohort({"x": values, "stage": stages}, "stage")
    setting = SettingOptions().for_cohort(cohort)
    drawn = Bootstrap(cohort, setting).draw(np.random.default_rng(0), 6)
    refits = nbsym.Cuts("x", **options).refitter(cohort, setting)(drawn)
    for weights, rho, table in zip(drawn.weights, drawn.rho, refits.train, strict=True):
        rows = np.repeat(np.arange(len(values)), weights.astype(int))
        alone = nbsym.cutpoints(values[rows], stages[rows], prevalence=rho, r=setting.r, **options)
        assert table.tolist() == alone.counts.tolist()


def test_a_target_met_in_training_is_often_missed_in_held_out_subjects():
    values, stages = sample(6, 2, 200, digits=5)
    frame = {"x": values, "stage": stages}
    rules = {
        "tight": nbsym.Cuts("x", require="sensitivity >= 0.95"),
        "slack": nbsym.Cuts("x", require="sensitivity >= 0.05"),
    }
    result = nbsym.evaluate(frame, "stage", rules, n_resamples=200)
    tight, slack = (result.to_dict()["markers"][name]["targets"][0] for name in rules)
    assert (tight["claim"], tight["met"], slack["held_out_share"]) == ("sensitivity >= 0.95", True, 1)
    assert 0.3 < tight["held_out_share"] < 0.8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"criterion": "youdn"}, "Did you mean 'youden'"),
        ({"criterion": "prevalence"}, "same for all cuts"),
        ({"criterion": "tp > 0"}, "is a claim"),
        ({"criterion": "tau[5,5]"}, "does not exist"),
        ({"require": "sensitivity"}, "needs a claim"),
        ({"require": "sensitivty >= 0.9"}, "Did you mean 'sensitivity'"),
        ({"require": "prevalence >= 0.1"}, "No choice of cuts bears on"),
        ({"require": "sensitivity >= 90"}, "nearest give sensitivity = 1"),
        ({"require": 0.9}, "a string"),
    ],
)
def test_bad_aims_are_refused(options, message):
    with pytest.raises(nbsym.InputError, match=message):
        nbsym.cutpoints(*sample(0, 3, 6), **options)


def test_a_loss_that_is_infinite_for_a_guess_is_minimised():
    rng = np.random.default_rng(0)
    stages = np.arange(200) % 2
    values = rng.normal(2 * stages)
    found = nbsym.cutpoints(values, stages, criterion="1/youden**2", direction="higher")
    youden = [np.mean(values[1::2] > cut) - np.mean(values[::2] > cut) for cut in values]
    assert found.tau.trace() - 1 == pytest.approx(max(youden))
