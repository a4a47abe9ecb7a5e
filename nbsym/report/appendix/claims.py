"""A proved claim as a proposition, with its proof in sentences."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sympy import And, Basic, Equivalent, Implies
from sympy.core.relational import Relational

from nbsym.proof.explaining.explanation import CONCLUSIONS
from nbsym.proof.verdict import Verdict
from nbsym.report.appendix.blocks import Anchor, Inline, Math, Paragraph, Proposition, Text
from nbsym.report.appendix.typesetting import Run, Typesetter, series

_WRITING_OUT = "Write out the catalogue's names."
_LONGEST = 60.0  # em: a paper leaves longer algebra to the reader
_AT_ONE_SIZE = "exact algebra at that size"
_TERM_BY_TERM = (
    "Clear any denominators and, as the probabilities add to 1, write both sides as sums over the same indices. "
    "The claim follows term by term, because "
)


def propositions(verdicts: Sequence[Verdict], setter: Typesetter, size: Basic | None) -> list[Proposition]:
    return [_proposition(verdict, number, setter, size) for number, verdict in enumerate(verdicts, 1)]


def _proposition(verdict: Verdict, number: int, setter: Typesetter, size: Basic | None) -> Proposition:
    stated = Anchor("equation", f"claim-{number}")
    claim, premises = verdict.claim, []
    if isinstance(claim, Implies):
        premise, claim = claim.args
        premises = list(premise.args) if isinstance(premise, And) else [premise]
    parts: Run = []
    if verdict.assumptions or premises:
        supposed = [_in_words(each, setter) for each in (*verdict.assumptions, *premises)]
        parts += ["Suppose that ", *series(supposed), ". Then, for " if size else ". Then"]
    elif size:
        parts += ["For "]
    if size:
        parts += [*_sizes(verdict, setter.inline(size).latex), ", "]
    if isinstance(claim, Equivalent) and len(claim.args) == 2:
        parts += [*_in_words(claim.args[0], setter), " if and only if"]
        claim = claim.args[1]
    parts.append(setter.display(claim, "," if verdict.conditions else ".", stated, as_typed=True))
    if verdict.conditions:
        parts += ["provided that ", *series([setter.inline(each)] for each in verdict.conditions), "."]
    return Proposition(
        Anchor("proposition", stated.name), verdict.title, Paragraph(parts), _proof(verdict, setter)
    )


def _in_words(claim: Basic, setter: Typesetter) -> list[Inline]:
    if isinstance(claim, Implies) and isinstance(claim.args[1], Relational):
        return [setter.inline(claim.args[1], as_typed=True), " whenever ", *_in_words(claim.args[0], setter)]
    if isinstance(claim, And):
        return series(_in_words(each, setter) for each in claim.args)
    return [setter.inline(claim, as_typed=True)]


def _sizes(verdict: Verdict, size: str) -> list[Inline]:
    single = [[Math(f"{size} = {', '.join(map(str, verdict.holds_for))}")]] if verdict.holds_for else []
    onward: list[Text] = [["every ", Math(rf"{size} \ge {verdict.holds_from}")]] if verdict.holds_from else []
    return series([*single, *onward])


def _proof(verdict: Verdict, setter: Typesetter) -> Paragraph:
    """The plain reason if there is one, else the prover's steps. The definitions have been given already."""
    steps = [step for step in verdict.steps if step.reason != _WRITING_OUT]
    has_names = verdict.definitions or len(steps) < len(verdict.steps)
    parts: Run = ["Substitute the definitions. "] if has_names else []
    if verdict.reasons:
        said = (
            each
            for each in verdict.reasons
            if replace(each, denominator=None) not in {*verdict.reasons} - {each}
        )
        because = series(dict.fromkeys(tuple(setter.line(reason.line)) for reason in said))
        if all(reason.method == "cauchy_schwarz" for reason in verdict.reasons):
            parts += ["The claim follows because ", *because, ". "]
        else:
            parts += [_TERM_BY_TERM, *because, ". "]
        steps = [step for step in steps if _AT_ONE_SIZE in step.reason]
    is_routine = any(setter.width(each) > _LONGEST for step in steps for each in step.equations)
    for step in steps:
        shown = [] if is_routine else setter.displays(step.equations)
        words = _as_in_a_paper(step.reason, verdict).rstrip(".:")
        parts += [*_with_symbols(words + (": " if shown else ". ")), *shown]
    return Paragraph(parts)


def _as_in_a_paper(step: str, verdict: Verdict) -> str:
    """A step without the range that the proposition has stated, and without alternatives that do not apply."""
    if step == CONCLUSIONS["identity"]:
        return "The two sides are now the same" if verdict.claim.is_Equality else "The claim follows"
    if step == CONCLUSIONS["coefficients"]:
        return "All the variables are positive, so the sign of each factor can be read from its coefficients"
    words = step.removeprefix(f"For {verdict.size} >= {verdict.holds_from}: ")
    return words[0].upper() + words[1:]


def _with_symbols(words: str) -> list[Inline]:
    """The prover's words, with a relation such as k >= 2 set as mathematics."""
    return [
        Math(part.replace(">=", r"\ge")) if place % 2 else part
        for place, part in enumerate(re.split(r"\b([a-zA-Z] >?= \d+)\b", words))
    ]
