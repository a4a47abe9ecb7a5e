"""Every catalogue quantity for one table, found by comparing policies outcome by outcome."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

import mpmath

from .exact import Extended, Number, ratio, secant_root, to_fraction, to_mpf, total
from .outcomes import Policy, Treatment

Vector = Sequence[Fraction]
Matrix = Sequence[Vector]

SUM_TOLERANCE = Fraction(1, 10**9)


def quantities(
    tau: Sequence[Sequence[Number]],
    rho: Sequence[Number],
    r: Number,
    u: Sequence[Sequence[Number]],
    q: Sequence[Number],
    harm: Number = 0,
    *,
    digits: int = 50,
) -> dict[str, mpmath.mpf]:
    """All quantities by name, computed exactly and then rounded to `digits` significant digits.

    `tau` and `u` have m rows (results) and k columns (stages); quantities that match results to stages are
    left out when m != k. Floats seldom sum to exactly 1, so `rho`, `q` and each column of `tau` are rescaled
    to do so. A division by zero gives an infinity, or NaN for 0/0.
    """
    m, k = len(q), len(rho)
    if min(m, k) < 2:
        raise ValueError("a table needs at least two results and two stages")
    for name, matrix in (("tau", tau), ("u", u)):
        if len(matrix) != m or any(len(row) != k for row in matrix):
            raise ValueError(f"{name} must have {m} rows, like q, and {k} columns, like rho")
    exchange_rate = to_fraction(r)
    if exchange_rate <= 0:
        raise ValueError(f"r must be positive, got {r}")
    columns = [_distribution((row[d] for row in tau), f"column {d} of tau") for d in range(k)]
    prevalences, lottery = _distribution(rho, "rho"), _distribution(q, "q")
    utilities = [[to_fraction(entry) for entry in row] for row in u]

    policy = Policy(prevalences, lambda result, stage: columns[stage][result], m)
    test = Treatment(policy)
    random = Treatment(Policy(prevalences, lambda result, _: lottery[result], m))
    never = Treatment(Policy.certain(prevalences, [0] * k))
    always = Treatment(Policy.certain(prevalences, [1] * k))
    perfect = Treatment(Policy.certain(prevalences, [min(stage, m - 1) for stage in range(k)]))

    values = {
        **_accuracy(test, prevalences),
        **_collapsed_value(exchange_rate, test, never, always, random, perfect),
        **_break_even_points(test, never, always, perfect),
        **_full_matrix_value(policy, prevalences, utilities, to_fraction(harm)),
        **(_staging(policy, columns) if m == k else {}),
    }
    return {name: to_mpf(value, digits) for name, value in values.items()}


def _distribution(numbers: Iterable[Number], name: str) -> Vector:
    shares = [to_fraction(number) for number in numbers]
    whole = total(shares)
    if min(shares) < 0:
        raise ValueError(f"{name} holds a negative probability")
    if abs(whole - 1) > SUM_TOLERANCE:
        raise ValueError(f"{name} sums to {float(whole)}, not 1")
    return [share / whole for share in shares]


def _accuracy(test: Treatment, rho: Vector) -> dict[str, Extended]:
    chance = test.probability
    tp, fp = chance(treated=True, diseased=True), chance(treated=True, diseased=False)
    fn, tn = chance(treated=False, diseased=True), chance(treated=False, diseased=False)
    prior_odds = test.odds_of_disease()
    odds_if_positive, odds_if_negative = (test.odds_of_disease(treated=flag) for flag in (True, False))
    return {
        "tp": tp,
        "fp": fp,
        "fn": fn,
        "tn": tn,
        "prevalence": chance(diseased=True),
        "prior_odds": prior_odds,
        "sensitivity": ratio(tp, chance(diseased=True)),
        "specificity": ratio(tn, chance(diseased=False)),
        "ppv": ratio(tp, chance(treated=True)),
        "npv": ratio(tn, chance(treated=False)),
        "accuracy": test.utility(Fraction(1)),
        # By Bayes' rule, a likelihood ratio is the factor by which a result moves the odds.
        "gplr": ratio(odds_if_positive, prior_odds),
        "gnlr": ratio(odds_if_negative, prior_odds),
        "gnlr_stage1": ratio(odds_if_negative, ratio(rho[1], rho[0])),
        "diagnostic_odds_ratio": ratio(odds_if_positive, odds_if_negative),
    }


def _collapsed_value(
    r: Fraction, test: Treatment, never: Treatment, always: Treatment, random: Treatment, perfect: Treatment
) -> dict[str, Extended]:
    def rule_in(policy: Treatment) -> Fraction:
        return policy.utility(true_negative=r)

    def rule_out(policy: Treatment) -> Fraction:
        return policy.utility(true_negative=Fraction(1), true_positive=1 / r)

    return {
        "eu_rule_in": rule_in(test),
        "eu_rule_out": rule_out(test),
        "el_rule_in": rule_in(never) - rule_in(test),
        "el_rule_out": rule_out(never) - rule_out(test),
        "nb_rule_in": rule_in(test) - rule_in(never),
        "nb_rule_out": rule_out(test) - rule_out(always),
        "rnb_rule_in": _progress(rule_in(never), rule_in(test), rule_in(perfect)),
        "rnb_rule_out": _progress(rule_out(always), rule_out(test), rule_out(perfect)),
        "eu_random": rule_in(random),
        "nb_random": rule_in(test) - rule_in(random),
        "rnb_random": _progress(rule_in(random), rule_in(test), rule_in(perfect)),
        "weighted_accuracy": ratio(rule_in(test), rule_in(perfect)),
        "cost_of_mistakes": rule_in(perfect) - rule_in(test),
        "nb_negative_test": rule_in(test) - rule_in(always),
        # In ROC space never, always and perfect are the corners (0, 0), (1, 1) and (0, 1).
        "oos": ratio(rule_in(perfect) - rule_in(always), rule_in(perfect) - rule_in(never)),
    }


def _progress(baseline: Fraction, achieved: Fraction, ideal: Fraction) -> Extended:
    return ratio(achieved - baseline, ideal - baseline)


def _break_even_points(
    test: Treatment, never: Treatment, always: Treatment, perfect: Treatment
) -> dict[str, Extended]:
    def tie(first: Treatment, second: Treatment) -> Extended:
        return secant_root(lambda r: first.utility(r) - second.utility(r))

    def healthy_lead(policy: Treatment, r: Fraction) -> Fraction:
        """How much more of the policy's utility comes from the healthy than from the diseased."""
        return policy.utility(r, true_positive=Fraction(-1))

    lower, upper = tie(never, always), tie(test, never)
    return {
        "r_upper": upper,
        "r_lower_exact": tie(test, always),
        "r_lower": lower,
        "r_mid": (lower + upper) / 2,
        # The healthy and the diseased contribute equally: to the utility earned, and to the utility missed.
        "r_utility": secant_root(lambda r: healthy_lead(test, r)),
        "r_loss": secant_root(lambda r: healthy_lead(perfect, r) - healthy_lead(test, r)),
    }


def _full_matrix_value(test: Policy, rho: Vector, u: Matrix, harm: Fraction) -> dict[str, Extended]:
    results, stages = range(len(u)), range(len(rho))
    best_results = [max((u[result][stage], result) for result in results)[1] for stage in stages]
    tested = test.expectation(u)
    perfect = Policy.certain(rho, best_results).expectation(u)
    untested = max(Policy.certain(rho, [result for _ in stages]).expectation(u) for result in results)

    def summed_gain_from_treating(columns: Sequence[int]) -> Fraction:
        return total(u[b][d] if b > 0 else -u[b][d] for b in results for d in columns)

    return {
        "expected_utility": tested,
        "expected_loss": -tested,
        "eu_perfect": perfect,
        "eu_no_test": untested,
        "net_benefit": tested - harm - untested,
        "relative_utility": _progress(untested, tested - harm, perfect),
        "r_summed": ratio(-summed_gain_from_treating(stages[:1]), summed_gain_from_treating(stages[1:])),
    }


def _staging(test: Policy, columns: Matrix) -> dict[str, Extended]:
    k = len(columns)
    # Youden's index is the gain over guessing in right answers, given one subject from each stage.
    guessing = Fraction(1, k)
    balanced = Policy([guessing] * k, lambda result, stage: columns[stage][result], k)
    balanced_accuracy = balanced.probability(lambda result, stage: result == stage)
    return {
        "stage_accuracy": test.probability(lambda result, stage: result == stage),
        "under_staged": test.probability(lambda result, stage: result < stage),
        "over_staged": test.probability(lambda result, stage: result > stage),
        "youden": k * (balanced_accuracy - guessing),
        "youden_normalized": _progress(guessing, balanced_accuracy, Fraction(1)),
    }
