"""Claims as nested tuples, and their exact truth at one k. Shares no code with the prover or the catalogue.

A position is a tuple of (name, slope) pairs; the name "" is the constant.
"""

import operator
from fractions import Fraction
from math import prod

import mpmath


def at(constant=0, **slopes):
    return shifted((), ("", constant), *slopes.items())


def shifted(position, *pairs, times=1):
    total = dict(position)
    for name, slope in pairs:
        total[name] = total.get(name, 0) + times * slope
    return tuple(sorted(pair for pair in total.items() if pair[1]))


def plus(position, constant):
    return shifted(position, ("", constant))


def num(value):
    return ("num", Fraction(value))


def add(*terms):
    return ("add", *terms)


def mul(*factors):
    return ("mul", *factors)


def sub(left, right):
    return add(left, mul(num(-1), right))


def div(top, bottom):
    return mul(top, ("pow", bottom, -1))


def entry(array, *positions):
    return (
        "entry",
        array,
        *(at(p) if isinstance(p, int) else at(**{p: 1}) if isinstance(p, str) else p for p in positions),
    )


def total(body, name, low, high=None):
    return ("sum", body, name, at(low) if isinstance(low, int) else low, LAST if high is None else high)


def named(name):
    return ("name", name)


LAST, R, ONE = at(-1, k=1), ("entry", "r"), num(1)
TN, FP, FN, TP, PREVALENCE = map(named, ("tn", "fp", "fn", "tp", "prevalence"))
MEANINGS = {
    "tn": mul(entry("rho", 0), entry("tau", 0, 0)),
    "fp": sub(entry("rho", 0), TN),
    "fn": total(mul(entry("rho", "s"), entry("tau", 0, "s")), "s", 1),
    "tp": total(total(mul(entry("rho", "s"), entry("tau", "t", "s")), "t", 1), "s", 1),
    "prevalence": total(entry("rho", "s"), "s", 1),
    "prior_odds": div(PREVALENCE, entry("rho", 0)),
    "sensitivity": div(TP, PREVALENCE),
    "specificity": entry("tau", 0, 0),
    "ppv": div(TP, add(TP, FP)),
    "npv": div(TN, add(TN, FN)),
    "accuracy": add(TP, TN),
    "stage_accuracy": total(mul(entry("rho", "s"), entry("tau", "s", "s")), "s", 0),
    "under_staged": total(total(mul(entry("rho", "s"), entry("tau", "t", "s")), "t", 0, at(-1, s=1)), "s", 0),
    "youden": sub(total(entry("tau", "s", "s"), "s", 0), ONE),
    "nb_rule_in": sub(TP, mul(R, FP)),
    "nb_rule_out": sub(TN, div(FN, R)),
    "rnb_rule_in": div(named("nb_rule_in"), PREVALENCE),
    "gplr": div(named("sensitivity"), sub(ONE, named("specificity"))),
    "gnlr": div(sub(ONE, named("sensitivity")), named("specificity")),
    "r_upper": div(TP, FP),
    "r_lower_exact": div(FN, TN),
    "expected_utility": total(
        total(mul(entry("rho", "s"), entry("tau", "t", "s"), entry("u", "t", "s")), "t", 0), "s", 0
    ),
    "eu_perfect": total(mul(entry("rho", "s"), ("maxover", entry("u", "t", "s"), "t", at(0), LAST)), "s", 0),
    "eu_no_test": ("maxover", total(mul(entry("rho", "s"), entry("u", "t", "s")), "s", 0), "t", at(0), LAST),
}
RELATIONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_FUNCTIONS = {
    "add": lambda *values: sum(values),
    "mul": lambda *values: prod(values),
    "Max": max,
    "Min": min,
    "Abs": abs,
    "log": lambda x: _rounded(mpmath.log, x),
    "sqrt": lambda x: _rounded(mpmath.sqrt, x),
    "And": lambda *truths: all(truths),
    "Or": lambda *truths: any(truths),
    "Not": operator.not_,
    "Implies": lambda first, second: second or not first,
    "Equivalent": operator.eq,
}


def text(node):
    kind, *rest = node

    def position(pairs):
        return " + ".join(f"{slope}*{name}" if name else str(slope) for name, slope in pairs) or "0"

    if kind in ("num", "name"):
        return f"({rest[0]})"
    if kind == "count":
        return f"({position(rest[0])})"
    if kind == "delta":
        return f"KroneckerDelta({position(rest[0])}, {position(rest[1])})"
    if kind == "entry":
        return rest[0] + (f"[{', '.join(map(position, rest[1:]))}]" if rest[1:] else "")
    if kind in ("sum", "maxover"):
        function = "Sum" if kind == "sum" else "MaxOver"
        return f"{function}({text(rest[0])}, ({rest[1]}, {position(rest[2])}, {position(rest[3])}))"
    if kind == "pow":
        return f"({text(rest[0])})**({rest[1]})"
    if kind in ("add", "mul"):
        return "(" + (" + " if kind == "add" else "*").join(map(text, rest)) + ")"
    return f" {kind} ".join(map(text, rest)) if kind in RELATIONS else f"{kind}({', '.join(map(text, rest))})"


class Meaningless(Exception):
    """An entry does not exist, or a denominator is zero."""


def _rounded(function, argument):
    """Right to 150 digits; the generated claims are never as close as that without being equalities."""
    if argument <= 0:
        raise Meaningless
    with mpmath.workdps(150):
        return Fraction(str(function(mpmath.mpf(argument.numerator) / argument.denominator)))


def _compared(relation):
    return lambda left, right: (
        relation(0, 0) if abs(left - right) < Fraction(1, 10**130) else relation(left, right)
    )


def value(node, point, indices):
    """`point` maps each array to nested lists; `indices` holds k."""
    kind, *rest = node

    def whole(pairs):
        return sum(slope * (indices[name] if name else 1) for name, slope in pairs)

    if kind == "num":
        return rest[0]
    if kind == "count":
        return Fraction(whole(rest[0]))
    if kind == "delta":
        return Fraction(whole(rest[0]) == whole(rest[1]))
    if kind == "name":
        if rest[0] not in point:
            point[rest[0]] = value(MEANINGS[rest[0]], point, {"k": indices["k"]})
        return point[rest[0]]
    if kind == "entry":
        found = point[rest[0]]
        for position in map(whole, rest[1:]):
            if not 0 <= position < indices["k"]:
                raise Meaningless
            found = found[position]
        return found
    if kind in ("sum", "maxover"):
        terms = [
            value(rest[0], point, indices | {rest[1]: n}) for n in range(whole(rest[2]), whole(rest[3]) + 1)
        ]
        if kind == "maxover" and not terms:
            raise Meaningless
        return sum(terms, Fraction(0)) if kind == "sum" else max(terms)
    if kind == "pow":
        base = value(rest[0], point, indices)
        if not base and rest[1] < 0:
            raise Meaningless
        return base ** rest[1]
    function = _compared(RELATIONS[kind]) if kind in RELATIONS else _FUNCTIONS[kind]
    return function(*[value(part, point, indices) for part in rest])


def random_point(random, k, style):
    """Style 0 is generic, 1 has many ties, and 2 lies near the boundary."""
    weights = (range(1, 40), (1, 1, 2), (1, 2, 1000, 10**6))[style]

    def column():
        drawn = [random.choice(weights) for _ in range(k)]
        return [Fraction(weight, sum(drawn)) for weight in drawn]

    def ratio():
        return Fraction(random.choice(weights), random.choice(weights))

    signs = random.choice([(1,), (1, 1, -1, 0) if style else (1, -1)])
    return {
        "tau": [list(row) for row in zip(*(column() for _ in range(k)), strict=True)],
        "rho": column(),
        "q": column(),
        "u": [[ratio() * random.choice(signs) for _ in range(k)] for _ in range(k)],
        "r": ratio(),
        "x": ratio() * random.choice(signs),
    }
