"""Random bounds on distances, squares, roots and logarithms, and claims with a premise on the boundary."""

from fractions import Fraction

from tests.proof.brute_force import LAST, ONE, add, at, div, entry, mul, named, num, plus, sub, total
from tests.proof.claim_generator import PROBABILITIES, Claim, Generator

B, D, SIZE = ("count", at(b=1)), ("count", at(d=1)), ("count", at(k=1))
GAP = ("count", at(b=1, d=-1))
FACES = (
    (("==", named("specificity"), ONE), lambda b, d, k: d == 0 and b > 0),
    (("==", named("fp"), num(0)), lambda b, d, k: d == 0 and b > 0),
    (("==", named("specificity"), num(0)), lambda b, d, k: d == 0 and b == 0),
    (("==", named("npv"), ONE), lambda b, d, k: d > 0 and b == 0),
    (("==", named("sensitivity"), num(0)), lambda b, d, k: d > 0 and b > 0),
    (("==", named("stage_accuracy"), ONE), lambda b, d, k: b != d),
    (("<=", named("under_staged"), num(0)), lambda b, d, k: b < d),
    (("==", entry("tau", LAST, 1), num(0)), lambda b, d, k: (b, d) == (k - 1, 1)),
)


class BoundGenerator(Generator):
    def order(self):
        return self.pick("<=", "<=", ">=", ">=", "<", ">")

    def over(self, body, name, outer=None):
        ranges = [(0, LAST)] * 5 + [(1, LAST), (0, plus(LAST, -1)), (2, LAST)]
        ranges += [(0, at(-1, **{outer: 1})), (at(**{outer: 1}), LAST)] if outer else []
        return total(body, name, *self.random.choice(ranges))

    def distance(self):
        size = ("Abs", GAP)
        cost = self.pick(
            *(size, size, ("pow", GAP, 2), GAP, ("Max", GAP, num(0)), ("Min", B, D), ("Max", B, D), ONE),
            *(sub(ONE, ("delta", at(b=1), at(d=1))), div(size, ("count", LAST)), sub(size, ONE), mul(B, D)),
        )
        weights = [mul(entry("rho", "d"), entry("tau", "b", "d"))] * 4 + [entry("tau", "b", "d")]
        weights += [mul(entry("rho", "d"), entry("q", "b")), mul(entry("rho", "d"), entry("tau", "d", "b"))]
        return self.renamed(self.over(self.over(mul(self.random.choice(weights), cost), "b", "d"), "d"))

    def distances(self):
        last, share = ("count", LAST), named(self.pick("stage_accuracy", "under_staged", "fp", "fn", "tp"))
        bound = self.pick(
            *(num(0), ONE, last, mul(last, last), ("count", at(-2, k=1)), share, sub(ONE, share), num(3)),
            *(self.distance(), self.distance(), mul(last, self.distance()), mul(last, sub(ONE, share))),
        )
        value = self.pick(
            *[self.distance()] * 5, div(self.distance(), self.distance()), ("Abs", self.distance())
        )
        return Claim("distances", (self.order(), value, bound))

    def squares(self):
        weight = self.pick(ONE, entry("rho", "d"), entry("rho", "d"), entry("q", "d"), entry("u", 1, "d"))
        values = [
            entry("tau", "d", "d"),
            entry("rho", "d"),
            entry("u", 0, "d"),
            D,
            ONE,
            div(ONE, entry("q", "d")),
        ]
        first, second = self.random.sample(values, 2)
        low = self.pick(0, 0, 1, 2)
        sums = [
            self.renamed(total(mul(weight, *pair), "d", low))
            for pair in ((first, first), (second, second), (first, second))
        ]
        left, right = self.pick(
            *[(mul(sums[0], sums[1]), ("pow", sums[2], 2))] * 3,
            (sums[0], ("pow", sums[2], 2)),
            (sums[0], div(("pow", sums[2], 2), self.pick(SIZE, ("count", LAST)))),
            (add(sums[0], sums[1]), mul(num(self.pick(2, 2, Fraction(201, 100))), sums[2])),
        )
        return Claim("squares", (self.pick(">=", ">=", self.order()), left, self.maybe_corrupted(right)))

    def functions(self):
        x, y = (self.pick(named(self.random.choice(PROBABILITIES)), entry("r"), named("gplr")) for _ in "xy")
        own, other = entry("rho", "d"), self.pick(entry("q", "d"), entry("tau", "d", 0), entry("tau", 0, "d"))
        left, right = self.pick(
            (("log", x), sub(x, ONE)),
            (("log", mul(x, y)), self.pick(add, sub)(("log", x), ("log", y))),
            (("sqrt", mul(x, y)), div(add(x, y), num(2))),
            (("sqrt", x), self.pick(x, ONE)),
            (self.over(mul(own, ("log", own)), "d"), self.pick(num(0), mul(num(-1), ("log", SIZE)), num(-1))),
            (self.over(mul(own, ("log", div(own, other))), "d"), num(0)),
            (self.over(("sqrt", mul(own, other)), "d"), self.pick(ONE, ("sqrt", SIZE))),
        )
        return Claim("functions", (self.pick(self.order(), self.order(), "=="), left, right))

    def boundary(self):
        premise, zeros = self.random.choice(FACES)
        shares = [named(name) for name in self.random.sample(PROBABILITIES, 2)]
        left = self.pick(*shares, entry("tau", self.position(()), self.position(())), named("nb_rule_in"))
        conclusion = (self.pick("==", "==", self.order()), left, self.pick(num(0), ONE, shares[1]))
        return self.pick(
            Claim("boundary", ("Implies", premise, conclusion), zeros=zeros),
            Claim("boundary", conclusion, (premise,), zeros),
        )
