"""Gradients, variances and the conditions for the best cuts, against numbers from NumPy and SciPy."""

import numpy as np
import pytest
import sympy
from scipy import optimize, stats

import nbsym
from nbsym.algebra.symbols import harm, r, rho, tau, u

OWN = {
    "define": [
        "kappa := 1 - seen/chance",
        "seen := Sum(w[b,d]*rho[d]*tau[b,d], (b, 0, k-1), (d, 0, k-1))",
        "chance := Sum(w[b,d]*called[b]*rho[d], (b, 0, k-1), (d, 0, k-1))",
        "called[b] := Sum(rho[d]*tau[b,d], (d, 0, k-1))",
        "w[b,d] := (b - d)**2",
        "f1 := 2*ppv*sensitivity/(ppv + sensitivity)",
        "precision := Sum(rho[b]*tau[b,b]/called[b], (b, 0, k-1))/k",
        "near := Sum(rho[d]*tau[d-1,d], (d, 1, k-1)) + Sum(rho[d]*tau[d+1,d], (d, 0, k-2))",
        "ends := log(tau[k-1,k-1]*rho[1]) + sqrt(tau[0,0]*tau[1,0]) + Abs(tp - fn)",
        "inner := rho[0]/(1 + Sum(KroneckerDelta(d, 0) - tau[d,0], (d, 0, k-2))**2)",
        "worst := MaxOver(rho[d]*(1 - tau[d,d]), (d, 0, k-1))",
    ]
}
R, HARM = 0.4, 0.01


def utilities(k):
    return -(np.abs(np.subtract.outer(np.arange(k), 1.3 * np.arange(k))) ** 1.5)


def value(name, rates, shares):
    """From the definitions in plain NumPy, for any positive arrays."""
    k, joint = len(shares), rates * shares
    w, called = np.subtract.outer(np.arange(k), np.arange(k)) ** 2, joint.sum(axis=1)
    tp, fp, fn, sick = joint[1:, 1:].sum(), joint[1:, 0].sum(), joint[0, 1:].sum(), shares[1:].sum()
    none, perfect = (utilities(k) @ shares).max(), utilities(k).max(axis=0) @ shares
    return {
        "kappa": 1 - (w * joint).sum() / (called @ w @ shares),
        "f1": 2 * tp / (tp + fp + sick),
        "precision": np.mean(np.diag(joint) / called),
        "near": np.diag(joint, 1).sum() + np.diag(joint, -1).sum(),
        "ends": np.log(rates[-1, -1] * shares[1]) + np.sqrt(rates[0, 0] * rates[1, 0]) + abs(tp - fn),
        "inner": shares[0] / (1 + (1 - rates[:-1, 0].sum()) ** 2),
        "worst": (shares * (1 - np.diag(rates))).max(),
        "rnb_rule_in": (tp - R * fp) / sick,
        "rnb_rule_out": (joint[0, 0] - fn / R) / shares[0],
        "gplr": tp / sick / rates[1:, 0].sum(),
        "youden": np.trace(rates) - 1,
        "under_staged": np.triu(joint, 1).sum(),
        "over_staged": np.tril(joint, -1).sum(),
        "relative_utility": ((joint * utilities(k)).sum() - none - HARM) / (perfect - none),
    }[name]


def slopes(function, at):
    steps = 1e-6 * np.eye(at.size).reshape(-1, *at.shape)
    return np.reshape([(function(at + step) - function(at - step)) / 2e-6 for step in steps], at.shape)


def table(k):
    rng = np.random.default_rng(k)
    rates, shares = rng.dirichlet(np.full(k, 4), k).T, rng.dirichlet(np.full(k, 6))
    values = {r: R, harm: HARM} | {rho[d]: shares[d] for d in range(k)}
    values |= {
        array[at]: given[at] for array, given in ((tau, rates), (u, utilities(k))) for at in np.ndindex(k, k)
    }
    return rates, shares, {key: sympy.Float(number) for key, number in values.items()}


NAMES = "kappa f1 precision near ends worst rnb_rule_in rnb_rule_out gplr youden under_staged over_staged"
NAMES = [*NAMES.split(), "inner", "relative_utility"]


@pytest.mark.parametrize("k", [2, 3])
@pytest.mark.parametrize("name", NAMES)
def test_gradients_and_variances_for_every_k_agree_with_differences(name, k):
    rates, shares, values = table(k)
    in_tau = slopes(lambda x: value(name, x, shares), rates)
    in_rho = slopes(lambda x: value(name, rates, x), shares)
    gradient = nbsym.gradient(name, k, **OWN)
    found = [float(slope.xreplace(values)) for slope in gradient.values()]
    assert found == pytest.approx([*in_tau.ravel(), *in_rho], abs=1e-6)

    def spread(slope, chances):
        return slope @ (np.diag(chances) - np.outer(chances, chances)) @ slope

    columns = np.array([spread(in_tau[:, d], rates[:, d]) for d in range(k)])
    sizes = np.arange(30, 30 + 7 * k, 7)
    values |= {sympy.IndexedBase("n")[d]: sympy.S(sizes[d]) for d in range(k)}
    known = nbsym.formula(nbsym.delta_variance(name, **OWN), k, **OWN)
    assert float(known.xreplace(values)) == pytest.approx((columns / sizes).sum(), rel=1e-6)
    estimated = nbsym.delta_variance(name, k, prevalence="estimated", **OWN).xreplace({sympy.Symbol("n"): 1})
    expected = (columns / shares).sum() + spread(in_rho, shares)
    assert float(estimated.xreplace(values)) == pytest.approx(expected, rel=1e-6)


def test_the_variance_of_rnb_is_the_one_that_a_person_writes():
    by_hand = "(r/O)**2*specificity*(1 - specificity)/n[0]"
    by_hand += "+ Sum(W[d]**2*tau[0,d]*(1 - tau[0,d])/n[d], (d, 1, k-1))"
    assert nbsym.delta_variance("rnb_rule_in") == nbsym.parse(by_hand)


@pytest.mark.parametrize("k", [2, 4])
@pytest.mark.parametrize("name", ["youden", "rnb_rule_in", "relative_utility", "kappa"])
def test_the_best_cuts_meet_the_first_order_conditions(name, k):
    stages, shares = stats.norm(1.6 * np.arange(k), 1 + 0.1 * np.arange(k)), np.arange(k + 3, 3, -1.0)
    shares /= shares.sum()

    def rates(cuts):
        return np.diff(stages.cdf(np.array([-np.inf, *cuts, np.inf])[:, None]), axis=0)

    def gaps(cuts):
        values = table(k)[2] | {rho[d]: shares[d] for d in range(k)}
        values |= {tau[at]: rates(cuts)[at] for at in np.ndindex(k, k)}
        f, c = sympy.Function("f"), sympy.IndexedBase("c")
        values |= {f(d, c[j]): stages.pdf(cuts[j])[d] for d in range(k) for j in range(k - 1)}
        return [abs(float(condition.xreplace(values))) for condition in conditions]

    derivation = nbsym.derive(name, k, what="cuts", **OWN)
    conditions = [nbsym.formula(step.left - step.right, k, **OWN) for step in derivation.results]
    assert len(conditions) == (1 if name == "rnb_rule_in" else k - 1)
    start = 0.8 + 1.6 * np.arange(k - 1)
    best = optimize.minimize(lambda cuts: -value(name, rates(cuts), shares), start, tol=1e-8).x
    assert max(gaps(best)) < 1e-4 < min(gaps(best + 0.3))


def test_at_two_stages_the_condition_is_the_operating_slope():
    derivation = nbsym.derive("nb_rule_in", 2, what="cuts")
    assert derivation.formula == r * rho[0] / rho[1]
    assert "f(1, c[0])/f(0, c[0]) = " in str(derivation)
    assert "operating slope" in str(derivation).replace("\n", " ")
