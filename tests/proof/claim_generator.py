"""Random claims: a formula against valid rewrites of itself, sometimes with a small corruption."""

from fractions import Fraction
from itertools import count
from typing import NamedTuple

from tests.proof.brute_force import (
    LAST,
    MEANINGS,
    ONE,
    RELATIONS,
    R,
    add,
    at,
    div,
    entry,
    mul,
    named,
    num,
    plus,
    shifted,
    sub,
    total,
)

PROBABILITIES = (
    "tn",
    "fp",
    "fn",
    "tp",
    "prevalence",
    "sensitivity",
    "specificity",
    "ppv",
    "npv",
    "accuracy",
    "stage_accuracy",
    "under_staged",
)
MASSES = (*PROBABILITIES, "prior_odds", "gplr", "gnlr", "r_upper", "r_lower_exact")
FREE, EVERY = ("f", "g"), ("v", "w")  # the free indices of claims, and of assumptions


class Claim(NamedTuple):
    kind: str
    statement: tuple
    assumptions: tuple = ()
    zeros: object = None  # whether its premise sets tau[b, d] to 0, as a function of b, d and k


def children(node):
    kind = node[0]
    if kind in ("sum", "maxover", "pow"):
        return [1]
    return [] if kind in ("num", "name", "count", "delta", "entry") else list(range(1, len(node)))


def positions(node):
    slots = {"count": [1], "delta": [1, 2], "entry": range(2, len(node)), "sum": [3, 4], "maxover": [3, 4]}
    return list(slots.get(node[0], []))


def with_part(node, slot, part):
    return (*node[:slot], part, *node[slot + 1 :])


def places(node, path=()):
    yield path, node
    for slot in children(node):
        yield from places(node[slot], (*path, slot))


def with_place(node, path, part):
    return with_part(node, path[0], with_place(node[path[0]], path[1:], part)) if path else part


def substituted(node, name, position):
    for slot in positions(node):
        slope = dict(node[slot]).get(name, 0)
        node = with_part(node, slot, shifted(shifted(node[slot], (name, -slope)), *position, times=slope))
    for slot in children(node) if node[0] not in ("sum", "maxover") or node[2] != name else ():
        node = with_part(node, slot, substituted(node[slot], name, position))
    return node


def mentions(node, name):
    return substituted(node, name, at(0)) != node


class Generator:
    def __init__(self, random):
        self.random, self.names = random, (f"i{n}" for n in count())
        self.pick = lambda *options: random.choice(options)

    def position(self, scope):
        if scope and self.random.random() < 0.75:
            own = self.random.choice(scope)
            return at(-1, k=1, **{own: -1}) if self.random.random() < 0.06 else at(**{own: 1})
        return self.pick(at(0), at(0), at(0), at(1), at(1), at(2), LAST, plus(LAST, -1))

    def leaf(self, scope, signed):
        first, second = self.position(scope), self.position(scope)
        options = [entry("rho", first), entry("tau", first, second)] * 4 + [entry("q", first)]
        if not scope or self.random.random() < 0.2:
            options += [R, num(self.pick(1, 2, Fraction(1, 2))), named(self.random.choice(MASSES))] * 2
        if signed:
            options += [
                entry("u", first, second),
                entry("u", first, second),
                ("count", first),
                ("count", at(k=1)),
            ]
            options += [
                self.pick(entry("x"), ("delta", first, second), named(self.random.choice([*MEANINGS])))
            ]
        return self.random.choice(options)

    def formula(self, depth, scope=(), signed=True):
        roll = self.random.random()
        if depth == 0 or roll < 0.08:
            return (
                mul(self.leaf(scope, signed), self.leaf(scope, signed))
                if scope and roll < 0.5
                else self.leaf(scope, signed)
            )
        if roll < 0.6 and len(scope) < 3:
            name = next(self.names)
            low, high = (
                self.pick(at(0), at(0), at(1), at(1), at(2)),
                self.pick(LAST, LAST, LAST, plus(LAST, -1)),
            )
            if scope and self.random.random() < 0.45:
                outer = at(**{self.random.choice(scope): 1})
                low, high = self.pick(
                    (low, outer), (low, plus(outer, -1)), (outer, high), (plus(outer, 1), high)
                )
            return total(self.formula(depth - 1, (*scope, name), signed), name, low, high)
        first, second = (
            self.formula(depth - 1, scope, signed),
            self.formula(self.random.randrange(depth), scope, signed),
        )
        if roll > 0.93:
            return div(first, self.pick(self.leaf(scope, False), add(ONE, self.leaf(scope, False))))
        return self.pick(add, mul, mul, sub if signed else add)(first, second)

    def rewritten(self, node, times):
        for _ in range(times):
            found = list(places(node))
            path, part = self.random.choice(
                [place for place in found if place[1][0] in ("sum", "name")] * 4 + found
            )
            node = with_place(node, path, self.random.choice(list(self.rewrites(part))))
        return node

    def renamed(self, node):
        for slot in children(node):
            node = with_part(node, slot, self.renamed(node[slot]))
        if node[0] not in ("sum", "maxover"):
            return node
        name = next(self.names)
        return (node[0], substituted(node[1], node[2], at(**{name: 1})), name, *node[3:])

    def rewrites(self, node):
        kind, new = node[0], next(self.names)
        own = at(**{new: 1})
        if kind == "sum":
            yield from self.sum_rewrites(*node[1:])
        elif kind == "name":
            yield self.renamed(MEANINGS[node[1]])
        elif kind == "entry" and node[1] in ("tau", "rho", "q"):
            term = with_part(node, 2, own)
            yield sub(ONE, add(total(term, new, 0, plus(node[2], -1)), total(term, new, plus(node[2], 1))))
            yield mul(node, total(term, new, 0))
        elif kind == "mul" and node[-1][0] == "add":
            yield add(*(mul(*node[1:-1], term) for term in node[-1][1:]))
        elif kind == "mul" and node[-1][0] == "sum":
            inner = self.renamed(node[-1])
            yield with_part(inner, 1, mul(*node[1:-1], inner[1]))
        else:
            mass = self.leaf((), False)
            yield div(mul(node, mass), mass)
            yield div(total(node, new, 0), ("count", at(k=1)))
            steps = sub(entry("rho", plus(own, 1)), entry("rho", own))
            yield add(node, total(steps, new, 0, plus(LAST, -1)), sub(entry("rho", 0), entry("rho", LAST)))

    def sum_rewrites(self, body, name, low, high):
        """Taking terms off a sum is valid only where it has them, so some of these fail at a small k."""
        own, step = at(**{name: 1}), self.pick(1, -1, 2)
        yield total(substituted(body, name, plus(own, step)), name, plus(low, -step), plus(high, -step))
        yield total(
            substituted(body, name, shifted(LAST, (name, -1))),
            name,
            shifted(LAST, *high, times=-1),
            shifted(LAST, *low, times=-1),
        )
        yield total(substituted(body, name, shifted(own, *low)), name, 0, shifted(high, *low, times=-1))
        yield add(substituted(body, name, low), total(body, name, plus(low, 1), high))
        yield add(total(body, name, low, plus(high, -1)), substituted(body, name, high))
        if body[0] == "add":
            yield add(*(total(term, name, low, high) for term in body[1:]))
        if body[0] == "mul" and not mentions(body[1], name):
            yield mul(body[1], total(mul(*body[2:], ONE), name, low, high))
        if body[0] != "sum":
            return
        _, inner, other, first, last = body
        its = at(**{other: 1})
        if name not in dict(first) | dict(last):
            yield total(total(inner, name, low, high), other, first, last)
            yield total(
                add(total(inner, other, first, plus(own, -1)), total(inner, other, own, last)),
                name,
                low,
                high,
            )
        elif last in (own, plus(own, -1)) and low == first:
            yield from [total(total(inner, name, plus(its, last != own), high), other, first, high)] * 4
        elif first in (own, plus(own, 1)) and high == last:
            yield from [total(total(inner, name, low, plus(its, -(first != own))), other, low, last)] * 4

    def corrupted(self, node):
        path, part = self.random.choice(list(places(node)))
        options = [mul(num(self.pick(-1, 2, Fraction(1000, 1001))), part)]
        options.append(
            add(
                part, mul(*(("count", at(-n, k=1)) for n in range(2, self.pick(3, 4, 6, 9))), entry("rho", 0))
            )
        )
        for slot in positions(part):
            options += [with_part(part, slot, plus(part[slot], self.pick(1, -1)))] * 2
        if part[0] == "entry" and len(part) == 4:
            options += [(*part[:2], part[3], part[2])] * 3
        return with_place(node, path, self.random.choice(options))

    def maybe_corrupted(self, node):
        return self.corrupted(node) if self.random.random() < 0.4 else node

    def identity(self):
        scope = FREE[: self.pick(0, 0, 0, 0, 0, 0, 1, 1, 2)]
        formula = self.formula(self.pick(2, 3, 3) - len(scope) // 2, scope)
        if self.random.random() < 0.2:  # with no rewrite, a rule that overlooks the slip gives a false proof
            return Claim("identity", ("==", formula, self.corrupted(formula)))
        return Claim(
            "identity", ("==", formula, self.maybe_corrupted(self.rewritten(formula, self.pick(1, 2, 3, 4))))
        )

    def comparison(self, scope=()):
        relation = self.pick("<", "<=", "<", "<=", ">", ">=", self.pick(*RELATIONS))
        small = self.formula(self.pick(0, 1, 1, 2), scope, self.random.random() < 0.2)
        other = self.formula(self.pick(0, 1), scope, False)
        shares = [named(self.random.choice(PROBABILITIES)), entry("rho", self.position(scope))]
        larger = self.pick(
            ONE,
            ONE,
            other,
            ("count", at(self.pick(0, -1, -2), k=1)),
            add(small, other),
            div(small, self.pick(*shares)),
            self.corrupted(small),
            self.corrupted(small),
            ("Max", small, other),
            add(mul(small, small), num(Fraction(1, 4))),
            ("Abs", small),
            self.rewritten(small, 1),
        )
        return (relation, small, larger)

    def inequality(self):
        relation, *sides = self.comparison(FREE[: self.pick(0, 0, 0, 1, 1, 2)])
        return Claim("inequality", (relation, *(self.rewritten(side, self.pick(0, 0, 1)) for side in sides)))

    def simple(self):
        terms = [
            named(self.random.choice(MASSES)),
            R,
            ONE,
            num(Fraction(1, 2)),
            entry("x"),
            self.leaf((), False),
        ]
        return (self.pick(*RELATIONS), self.random.choice(terms[:2] + terms[-2:]), self.random.choice(terms))

    def consequence(self, relation, left, right):
        scale, offset = self.leaf((), self.random.random() < 0.3), self.leaf((), False)
        return self.pick(
            (relation, mul(scale, left), self.maybe_corrupted(mul(scale, right))),
            (self.pick(relation, *RELATIONS), sub(left, self.rewritten(right, 1)), num(0)),
            (relation, div(ONE, right), div(ONE, left)),
            (relation, mul(left, left), mul(right, right)),
            (self.pick(*RELATIONS), left, add(right, offset)),
            (relation, div(left, add(ONE, left)), div(right, add(ONE, right))),
            self.simple(),
        )

    def logic(self):
        first, second = self.pick(self.simple(), self.simple(), self.comparison()), self.simple()
        follows = self.consequence(*first)
        joint = (
            self.pick(*RELATIONS),
            *(self.pick(add, mul)(a, b) for a, b in [(first[1], second[1]), (first[2], second[2])]),
        )
        return Claim("logic", self.pick(
            ("Equivalent", first, follows), ("Implies", first, follows), ("Implies", ("And", first, second), joint),
            ("Or", ("Not", first), follows, second),
        ))  # fmt: skip

    def assumed(self):
        if self.random.random() < 0.5:
            first = self.simple()
            size = ((self.pick(">=", "!=", "<"), ("count", at(k=1)), num(self.pick(3, 4))),)
            return Claim("assumptions", self.consequence(*first), (first, *size * self.pick(0, 0, 1)))
        relation = self.pick("<", "<=", ">", ">=", "==")
        left = self.pick(entry("u", "v", "w"), entry("u", 0, "v"), entry("tau", 0, "v"), entry("q", "v"))
        right = self.pick(
            num(0),
            entry("x"),
            num(Fraction(1, 2)),
            entry("u", "v", "v"),
            entry("rho", "v"),
            entry("tau", 0, 0),
        )
        fact = (relation, left, right)
        fact = self.pick(fact, ("Implies", (">=", ("count", at(v=1)), ONE), fact))
        weight = self.pick(ONE, entry("rho", "v"), entry("tau", "w", "v"), entry("x"))
        limits = self.pick(0, 1), self.pick(0, 1)
        sides = (
            self.renamed(total(total(mul(weight, side), "w", limits[0]), "v", limits[1]))
            for side in (left, right)
        )
        return Claim("assumptions", (self.pick(relation, relation, *RELATIONS), *sides), (fact,))

    def claim(self, kind):
        return getattr(self, "assumed" if kind == "assumptions" else kind)()
