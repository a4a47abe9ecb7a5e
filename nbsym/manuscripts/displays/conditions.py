"""Reading what is supposed: the conditions beside an equation, and the premise before an arrow."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from sympy import And, Basic, Implies, Integer

from nbsym.algebra.symbols import k
from nbsym.errors import InputError
from nbsym.manuscripts.knowledge import Knowledge
from nbsym.manuscripts.reading.trees import is_lone
from nbsym.manuscripts.scope import LinkScope, Premise
from nbsym.notation import nodes
from nbsym.notation.tex import words
from nbsym.notation.tex.clauses import Clause
from nbsym.notation.tex.marks import ALL_RELATIONS, RELATIONS, content, has_any
from nbsym.notation.tex.ranges import ranges
from nbsym.notation.tex.tokens import Tokens, spelt, split


@dataclass
class Segment:
    """What stands between two arrows."""

    statements: list[Tokens]
    beside: list[Clause]

    @classmethod
    def of(cls, found: Sequence[Clause]) -> "Segment":
        stated = (clause.tokens for clause in found if clause.role == "statement")
        statements = [part for tokens in stated for part in split(tokens, [r"\land"])[0]]
        return cls(statements, [clause for clause in found if clause.role != "statement"])

    def as_premises(self, knowledge: Knowledge, scope: LinkScope) -> list[Premise]:
        """A range beside it limits it: "for all i >= 1"."""
        limited = replace(scope, hypotheses=(), caveats=())
        for clause in self.beside:
            limited = limited if clause.role == "remark" else restricted(limited, clause, knowledge)
        if limited.caveats or not self.statements:
            raise InputError("The words beside this premise are not read. Write its conditions as formulas.")
        premises = [each for tokens in self.statements for each in premises_in(tokens, knowledge, scope)]
        limits = [each.claim for each in limited.hypotheses if knowledge.bounds_an_index(each)]
        others = [each for each in limited.hypotheses if each.claim not in limits]
        if limits:
            within = limits[0] if len(limits) == 1 else nodes.connect(And, limits)
            premises = [
                replace(each, claim=nodes.connect(Implies, [within, each.claim])) for each in premises
            ]
        if limited.pinned != scope.pinned:
            others.append(Premise(nodes.equation(k, Integer(limited.pinned)), scope.origin))
        return [*premises, *others]


def is_explanation(clause: Clause, knowledge: Knowledge) -> bool:
    """Whether a "where" defines or restates a symbol, rather than restricting one."""
    if clause.role == "reason":
        return True
    sides, relations = split(clause.tokens, ALL_RELATIONS)
    if not relations or relations[0].text not in ("=", ":="):
        return False
    try:
        subject = knowledge.reader.value(sides[0])
    except InputError:
        return False
    is_value = re.fullmatch(r"-?[\d.]+", spelt(sides[-1])) or has_any(clause.tokens, (",", r"\dots"))
    return is_lone(subject) and not knowledge.vocabulary.is_fixed_parameter(subject) and not is_value


def restricted(scope: LinkScope, clause: Clause, knowledge: Knowledge) -> LinkScope:
    """The scope with one more condition."""
    tokens = clause.tokens
    if clause.role == "caveat":
        return scope.doubting(spelt(tokens))
    if re.fullmatch(r"\\?\w+(, ?\\?\w+)*", spelt(tokens)) and clause.opener in words.FOR_ALL:
        return replace(scope, words=f"{scope.words} for all")
    read = _range_in if has_any(tokens, (r"\in", ",")) else premises_in
    try:
        return replace(scope.assuming(*read(tokens, knowledge, scope)), is_limited=True)
    except InputError:
        is_range = has_any(tokens, (r"\in",)) and knowledge.names.is_index(content(tokens)[0])
        return scope if is_range else scope.doubting(spelt(tokens))


def premises_in(tokens: Tokens, knowledge: Knowledge, scope: LinkScope) -> list[Premise]:
    """The links of a chain that is supposed. Raises InputError if one cannot be read."""
    knowledge.reader.within(tokens)
    sides, relations = split(tokens, ALL_RELATIONS)
    if not relations or any(mark.text not in RELATIONS for mark in relations):
        raise InputError("A condition needs one of the relations =, <, >, \\le, \\ge and \\ne.")
    pairs = pairwise([knowledge.reader.value(side) for side in sides])
    claims = (
        nodes.compare(pair, [RELATIONS[mark.text]]) for pair, mark in zip(pairs, relations, strict=True)
    )
    return _hypotheses(claims, tokens, scope)


def _range_in(tokens: Tokens, knowledge: Knowledge, scope: LinkScope) -> list[Premise]:
    (limits,) = ranges(tokens, None, set(), knowledge.reader.value)
    pairs = (pair for at, low, high in limits for pair in ((low, at), (at, high)))
    return _hypotheses((nodes.compare(pair, ["<="]) for pair in pairs), tokens, scope)


def _hypotheses(claims: Iterable[Basic], tokens: Tokens, scope: LinkScope) -> list[Premise]:
    origin = scope.origin._replace(kind="hypothesis", text=spelt(tokens))
    return [Premise(claim, origin) for claim in claims]
