"""Every named quantity, derived from the matrices. Each function reads as its derivation in a paper."""

from collections.abc import Callable
from typing import Any

from sympy import Expr, Mul, S, Symbol, expand

from nbsym.algebra.factoring import root
from nbsym.algebra.matrices import (
    ANY_RESULT,
    ANY_STAGE,
    CLASSIFICATION,
    DISEASED,
    HEALTHY,
    LOSS,
    NEGATIVE,
    POSITIVE,
    RULE_IN,
    RULE_IN_LOSS,
    RULE_OUT,
    RULE_OUT_LOSS,
    UTILITY,
    YIELD,
    StageMatrix,
    collapsed_expectation,
    under_test,
)
from nbsym.algebra.quantity import AT_MOST_ONE, PROBABILITY, RATIO, Quantity, Step, Working
from nbsym.algebra.sums import total
from nbsym.algebra.symbols import MaxOver, b, d, harm, j, k, q, r, rho

CATALOGUE: dict[str, Quantity] = {}

EACH_STAGE, EACH_RESULT = ANY_STAGE[1][0], ANY_RESULT[1][0]
POSITIVE_AT_RANDOM = total(q[j], *POSITIVE[1])


def quantity(latex: str, meaning: str, **traits: Any) -> Callable[[Callable[[], Working]], Symbol]:
    """Enter a derivation in the catalogue. Its name then stands for the quantity's symbol."""

    def enter(derivation: Callable[[], Working]) -> Symbol:
        CATALOGUE[derivation.__name__] = Quantity(derivation.__name__, latex, meaning, derivation, **traits)
        return Symbol(derivation.__name__)

    return enter


def _defined(name: Symbol) -> Expr:
    return CATALOGUE[name.name].definition


def _naming(expr: Expr, *names: Symbol) -> Expr:
    for name in names:
        expr = expr.subs(_defined(name), name)
    return expr


def _naming_cells(expr: Expr) -> Expr:
    return _naming(expr, tn, fp, fn, tp, prevalence)


def _collect_cells(expr: Expr) -> Expr:
    """Cancel whatever the margins of the 2 x 2 table allow."""
    return expand(_naming_cells(expr).xreplace({prevalence: tp + fn, rho[0]: tn + fp}))


def _utility_of(test: str, matrix: StageMatrix) -> Expr:
    return _naming_cells(under_test(collapsed_expectation(matrix), test))


def _expectation(matrix: StageMatrix) -> Working:
    value = collapsed_expectation(matrix)
    yield f"Weight the {matrix.meaning} by the yield table and add the entries", value
    yield "Name the cells", _naming_cells(value)


def _gain(expected: Symbol, matrix: StageMatrix, test: str) -> Working:
    baseline = _utility_of(test, matrix)
    yield f"Subtract the expected utility of the {test.replace('_', '-')} test", expected - baseline
    yield "Split the margins into cells and cancel", _collect_cells(_defined(expected) - baseline)


def _relative(gain: Symbol, matrix: StageMatrix, test: str) -> Working:
    best = expand(_utility_of("perfect", matrix) - _utility_of(test, matrix))
    yield "Divide by the same net benefit for the perfect test", gain / best


def _break_even(name: str, gain: Symbol, ratio: Callable[[Symbol], Expr] = lambda bound: bound) -> Working:
    """Solve for the quantity `name`, where r = ratio(name) makes the net benefit `gain` vanish."""
    unknown = Symbol(name)
    balance = _defined(gain).xreplace({r: ratio(unknown)})
    yield Step(f"Set {CATALOGUE[gain.name].meaning} to zero", balance, S.Zero)
    solved = root(balance, unknown)
    yield "Solve", solved
    return solved


def _likelihood_ratio(name: str, gain: Symbol, odds: Expr) -> Working:
    solved = yield from _break_even(name, gain, lambda slope: slope * odds)
    yield (
        "Cancel the prevalences",
        _naming(solved.xreplace({tn: _defined(tn), fp: _defined(fp)}), sensitivity),
    )


# The 2 x 2 table: any positive result against any diseased stage


@quantity(r"\mathrm{TN}", "true negatives, as a share of everyone", bounds=PROBABILITY)
def tn() -> Working:
    yield "Take the yield of negative results in the disease-free", YIELD.block(NEGATIVE, HEALTHY)


@quantity(r"\mathrm{FP}", "false positives, as a share of everyone", bounds=PROBABILITY)
def fp() -> Working:
    yield "Add the yield of positive results in the disease-free", YIELD.block(POSITIVE, HEALTHY)


@quantity(r"\mathrm{FN}", "false negatives, as a share of everyone", bounds=PROBABILITY)
def fn() -> Working:
    yield "Add the yield of negative results in the diseased stages", YIELD.block(NEGATIVE, DISEASED)


@quantity(r"\mathrm{TP}", "true positives, as a share of everyone", bounds=PROBABILITY)
def tp() -> Working:
    yield "Add the yield of positive results in the diseased stages", YIELD.block(POSITIVE, DISEASED)


@quantity(r"\mathrm{Prev}", "prevalence of any diseased stage", bounds=PROBABILITY)
def prevalence() -> Working:
    yield "Count the true positives of the always-treat test", under_test(_defined(tp), "always_treat")


def stage_weight(stage: Expr) -> Expr:
    """What W stands for: a diseased stage's share of the diseased."""
    return rho[stage] / prevalence


@quantity("O", "odds of disease before the test", bounds=RATIO)
def prior_odds() -> Working:
    yield "Divide the diseased by the disease-free", prevalence / rho[0]


@quantity(r"\mathrm{Se}", "sensitivity, with the diseased stages weighted by prevalence", bounds=PROBABILITY)
def sensitivity() -> Working:
    yield "Divide the true positives by all the diseased", tp / prevalence


@quantity(r"\mathrm{Sp}", "specificity", bounds=PROBABILITY)
def specificity() -> Working:
    yield "Divide the true negatives by all the disease-free", _defined(tn) / rho[0]


# The cells in the three numbers that can vary one at a time.
CELLS_IN_RATES = {
    tp: prevalence * sensitivity,
    fn: prevalence * (1 - sensitivity),
    tn: (1 - prevalence) * specificity,
    fp: (1 - prevalence) * (1 - specificity),
}


@quantity(r"\mathrm{PPV}", "positive predictive value", bounds=PROBABILITY)
def ppv() -> Working:
    yield "Divide the true positives by all positive results", tp / (tp + fp)


@quantity(r"\mathrm{NPV}", "negative predictive value", bounds=PROBABILITY)
def npv() -> Working:
    yield "Divide the true negatives by all negative results", tn / (tn + fn)


@quantity(r"\mathrm{Acc}", "share classified rightly as diseased or disease-free", bounds=PROBABILITY)
def accuracy() -> Working:
    yield (
        "Take the expected utility when both right answers are worth 1",
        _defined(eu_rule_in).xreplace({r: 1}),
    )


# Staging


@quantity(
    r"\mathrm{Acc}_{\mathrm{stage}}", "share given the right stage", square_only=True, bounds=PROBABILITY
)
def stage_accuracy() -> Working:
    yield "Add the diagonal of the yield table", total(YIELD.entry(d, d), EACH_STAGE)


@quantity(r"\mathrm{Under}", "share given too early a stage", square_only=True, bounds=PROBABILITY)
def under_staged() -> Working:
    yield "Add the yield above the diagonal", total(YIELD.entry(b, d), (b, 0, d - 1), (d, 1, k - 1))


@quantity(r"\mathrm{Over}", "share given too late a stage", square_only=True, bounds=PROBABILITY)
def over_staged() -> Working:
    yield "Add the yield below the diagonal", total(YIELD.entry(b, d), (b, d + 1, k - 1), (d, 0, k - 2))


@quantity("J", "generalized Youden index", square_only=True)
def youden() -> Working:
    trace = total(CLASSIFICATION.entry(d, d), EACH_STAGE)
    chance = under_test(trace, "never_treat")
    yield "Subtract the trace of a trivial test from that of the classification matrix", trace - chance


@quantity(
    r"J_{\mathrm{norm}}",
    "Youden index, scaled to 1 for the perfect test",
    square_only=True,
    bounds=AT_MOST_ONE,
)
def youden_normalized() -> Working:
    yield "Divide by the index of the perfect test", youden / under_test(_defined(youden), "perfect")


# Value at one cost-benefit ratio r


@quantity("E_U^{RI}", "expected utility for rule-in")
def eu_rule_in() -> Working:
    yield from _expectation(RULE_IN)


@quantity("E_U^{RO}", "expected utility for rule-out")
def eu_rule_out() -> Working:
    yield from _expectation(RULE_OUT)


@quantity("E_L^{RI}", "expected loss for rule-in, against never treating")
def el_rule_in() -> Working:
    yield from _expectation(RULE_IN_LOSS)


@quantity("E_L^{RO}", "expected loss for rule-out, against never treating")
def el_rule_out() -> Working:
    yield from _expectation(RULE_OUT_LOSS)


@quantity(r"\mathrm{NB}^{RI}", "net benefit over never treating")
def nb_rule_in() -> Working:
    yield from _gain(eu_rule_in, RULE_IN, "never_treat")


@quantity(r"\mathrm{NB}^{RO}", "net benefit over always treating")
def nb_rule_out() -> Working:
    yield from _gain(eu_rule_out, RULE_OUT, "always_treat")


@quantity(r"\mathrm{RNB}^{RI}", "relative net benefit for rule-in", bounds=AT_MOST_ONE)
def rnb_rule_in() -> Working:
    yield from _relative(nb_rule_in, RULE_IN, "never_treat")


@quantity(r"\mathrm{RNB}^{RO}", "relative net benefit for rule-out", bounds=AT_MOST_ONE)
def rnb_rule_out() -> Working:
    yield from _relative(nb_rule_out, RULE_OUT, "always_treat")


@quantity(r"\mathrm{NBNT}", "net benefit of a negative test, in true positives")
def nb_negative_test() -> Working:
    yield from _gain(eu_rule_in, RULE_IN, "always_treat")


@quantity(r"\mathrm{CM}", "expected cost of mistakes, in true positives", bounds=RATIO)
def cost_of_mistakes() -> Working:
    best = _utility_of("perfect", RULE_IN)
    yield "Subtract the expected utility from that of the perfect test", best - eu_rule_in
    yield "Split the margins into cells and cancel", _collect_cells(best - _defined(eu_rule_in))


@quantity(r"\mathrm{WA}", "accuracy weighted by r", bounds=PROBABILITY)
def weighted_accuracy() -> Working:
    yield (
        "Divide the expected utility by that of the perfect test",
        eu_rule_in / _utility_of("perfect", RULE_IN),
    )


# Against a test that ignores the subject


def _over_random(utility: Expr) -> Expr:
    """The gain over a random test, split by that test's result so that no terms cancel."""
    shares = (q[0], POSITIVE_AT_RANDOM)
    gain = utility * sum(shares) - _defined(eu_random)
    by_share = expand(gain.xreplace({POSITIVE_AT_RANDOM: q[1]}))
    return q[0] * by_share.coeff(q[0]) + POSITIVE_AT_RANDOM * by_share.coeff(q[1])


@quantity(r"E_{\mathrm{rand}}", "expected utility of a random test")
def eu_random() -> Working:
    yield "Put the random test into the expected utility for rule-in", _utility_of("random", RULE_IN)


@quantity(r"\mathrm{NB}_{\mathrm{rand}}", "net benefit over a random test")
def nb_random() -> Working:
    yield "Subtract the expected utility of the random test", eu_rule_in - eu_random
    mixture = _over_random(_defined(eu_rule_in))
    cancelled = [Mul(*map(_collect_cells, term.args)) for term in mixture.args]
    yield "Split by the random result, and cancel the margins", sum(cancelled)


@quantity(r"\mathrm{RNB}_{\mathrm{rand}}", "relative net benefit over a random test", bounds=AT_MOST_ONE)
def rnb_random() -> Working:
    best = _over_random(_utility_of("perfect", RULE_IN))
    yield "Divide by the same net benefit for the perfect test", nb_random / best


# Likelihood ratios, and the range of r in which the test pays


@quantity(r"\mathrm{GPLR}", "generalized positive likelihood ratio", bounds=RATIO)
def gplr() -> Working:
    yield from _likelihood_ratio("gplr", nb_rule_in, _defined(prior_odds))


@quantity(r"\mathrm{GNLR}", "generalized negative likelihood ratio", bounds=RATIO)
def gnlr() -> Working:
    yield from _likelihood_ratio("gnlr", nb_rule_out, _defined(prior_odds))


@quantity(r"\mathrm{GNLR}_1", "GNLR scaled by the prevalence of stage 1 alone", bounds=RATIO)
def gnlr_stage1() -> Working:
    yield from _likelihood_ratio("gnlr_stage1", nb_rule_out, rho[1] / rho[0])


@quantity(r"\mathrm{DOR}", "diagnostic odds ratio", bounds=RATIO)
def diagnostic_odds_ratio() -> Working:
    yield "Divide the likelihood ratios", gplr / gnlr


@quantity(
    r"\mathrm{OOS}",
    "optimal operating slope, that of the lines of equal net benefit in ROC space",
    bounds=RATIO,
)
def oos() -> Working:
    in_roc_space = _defined(nb_rule_in).xreplace(
        {tp: prevalence * sensitivity, fp: rho[0] * (1 - specificity)}
    )
    yield Step("Write the net benefit in the coordinates of ROC space", nb_rule_in, in_roc_space)
    line = expand(root(in_roc_space - nb_rule_in, sensitivity))
    slope = -line.diff(specificity)
    intercept = line.xreplace({specificity: 1})
    yield Step("Solve for the line of equal net benefit", sensitivity, slope * (1 - specificity) + intercept)
    yield "Read off its slope", slope
    yield "Name the odds", slope.xreplace({prevalence: prior_odds * rho[0]})


@quantity(r"r_{\mathrm{upper}}", "the r above which never treating beats the test", bounds=RATIO)
def r_upper() -> Working:
    yield from _break_even("r_upper", nb_rule_in)


@quantity(r"r_{\mathrm{exact}}", "the r below which always treating beats the test", bounds=RATIO)
def r_lower_exact() -> Working:
    yield from _break_even("r_lower_exact", nb_rule_out)


@quantity(
    r"r_{\mathrm{lower}}", "the published lower bound, where never and always treating tie", bounds=RATIO
)
def r_lower() -> Working:
    unknown = Symbol("r_lower")
    never, always = (
        _utility_of(test, RULE_IN).xreplace({r: unknown}) for test in ("never_treat", "always_treat")
    )
    yield Step("Equate the expected utilities of never and always treating", never, always)
    yield "Solve", root(never - always, unknown)


@quantity(r"r_{\mathrm{mid}}", "the middle of the published range of r", bounds=RATIO)
def r_mid() -> Working:
    yield "Average the bounds", (r_lower + r_upper) / 2


def _balance(name: str, value: Symbol, terms: str) -> Working:
    unknown = Symbol(name)
    fixed, weighted = _defined(value).xreplace({r: unknown}).as_independent(unknown, as_Add=True)
    yield Step(f"Equate the {terms}", weighted, fixed)
    yield "Solve", root(weighted - fixed, unknown)


@quantity(
    r"r_{\mathrm{utility}}", "the r at which true negatives and true positives earn the same", bounds=RATIO
)
def r_utility() -> Working:
    yield from _balance("r_utility", eu_rule_in, "two terms of the expected utility")


@quantity(
    r"r_{\mathrm{loss}}", "the r at which false positives and false negatives cost the same", bounds=RATIO
)
def r_loss() -> Working:
    yield from _balance("r_loss", cost_of_mistakes, "two terms of the cost of mistakes")


# Stage-specific utilities


@quantity(r"r_{\mathrm{summed}}", "cost over benefit with the losses added across stages, unweighted")
def r_summed() -> Working:
    cost = LOSS.block(POSITIVE, HEALTHY) - LOSS.block(NEGATIVE, HEALTHY)
    benefit = LOSS.block(NEGATIVE, DISEASED) - LOSS.block(POSITIVE, DISEASED)
    yield "Add the losses in each block of the loss matrix, and divide cost by benefit", cost / benefit


@quantity(r"\mathrm{EU}", "expected utility under a full utility matrix")
def expected_utility() -> Working:
    value = YIELD.weighted_by(UTILITY).block(ANY_RESULT, ANY_STAGE)
    yield "Weight the utility matrix by the yield table and add the entries", value


@quantity(r"\mathrm{EL}", "expected loss under a full loss matrix")
def expected_loss() -> Working:
    value = YIELD.weighted_by(LOSS).block(ANY_RESULT, ANY_STAGE)
    yield "Weight the loss matrix by the yield table and add the entries", value
    yield "Name the expected utility", _naming(value, expected_utility)


@quantity(r"\mathrm{EU}_{\mathrm{perfect}}", "expected utility when the stage is known")
def eu_perfect() -> Working:
    best_action = MaxOver(UTILITY.entry(b, d), EACH_RESULT)
    yield "Take the best action at each stage", total(rho[d] * best_action, EACH_STAGE)


@quantity(r"\mathrm{EU}_{\mathrm{none}}", "expected utility of the best action without a test")
def eu_no_test() -> Working:
    one_action = MaxOver(total(rho[d] * UTILITY.entry(b, d), EACH_STAGE), EACH_RESULT)
    yield "Give everyone the same action, and take the best", one_action


@quantity(r"\mathrm{NB}", "net benefit over the best action without a test", difference_of_utilities=True)
def net_benefit() -> Working:
    yield (
        "Subtract the best action without a test, and the harm of testing",
        expected_utility - eu_no_test - harm,
    )


@quantity(
    r"\mathrm{RU}",
    "net benefit as a share of a perfect, harmless test's",
    difference_of_utilities=True,
    bounds=AT_MOST_ONE,
)
def relative_utility() -> Working:
    best = _defined(net_benefit).xreplace({expected_utility: eu_perfect, harm: 0})
    yield "Divide by the same net benefit for a perfect, harmless test", net_benefit / best
