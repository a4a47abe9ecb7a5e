"""Formulas that say what a symbol is: an array of shares, a variable with a range, or a partition."""

from contextlib import suppress

from sympy import Basic, Indexed, Sum

from nbsym.algebra.model import Array
from nbsym.errors import InputError
from nbsym.manuscripts.knowledge import Knowledge
from nbsym.manuscripts.meaning.variables import partition_variable
from nbsym.notation.tex.macros.input import lexed
from nbsym.notation.tex.marks import ALL_RELATIONS, content, has_any
from nbsym.notation.tex.ranges import ranges
from nbsym.notation.tex.tokens import Tokens, spelt, split, without


def declare_shares(knowledge: Knowledge, left: Basic, right: Basic, pinned: int | None) -> bool:
    r"""Take \sum_j \pi_j = 1, of an array that has no meaning yet, as saying what it is."""
    if not isinstance(left, Sum) or right != 1 or not isinstance(entry := left.function, Indexed):
        return False
    ends = {index: (low, high) for index, low, high in left.limits}
    is_plain = len(set(entry.indices)) == len(entry.indices) and all(at.is_Symbol for at in entry.indices)
    if not knowledge.is_fresh(entry, pinned) or not is_plain or not set(ends) <= set(entry.indices):
        return False
    if any(end.has(*entry.indices) for pair in ends.values() for end in pair):
        return False
    axes = tuple(
        ends.get(at) or knowledge.reader.usual_ends(at) or next(iter(ends.values())) for at in entry.indices
    )
    name = entry.base.name
    knowledge.arrays[name] = Array(name, axes, sums_over=tuple(map(entry.indices.index, ends)))
    return True


def declare_outcomes(knowledge: Knowledge, names: Tokens, listed: Tokens) -> bool:
    r"""As in D, T \in \{1, \dots, K\}."""
    known = knowledge.variables
    try:
        variables = [knowledge.reader.events.variable(name) for name in split(names, [","])[0]]
        listed = without(listed, " ", ".")
        if spelt(listed).replace("+", "") in (r"\{-1,1\}", r"\{1,-1\}"):
            known.seen |= {variable: {-1, 1} for variable in variables}
            return True
        (((_, first, last),),) = ranges([*lexed(r"i\in"), *listed], None, set(), knowledge.reader.value)
    except InputError:
        return False
    known.ranges |= dict.fromkeys(variables, (first, last))
    return True


def declare_range(knowledge: Knowledge, tokens: Tokens) -> bool:
    r"""Whether a whole formula gives a range: D \in \{0, 1\}, or d = 0, \dots, k-1."""
    sides, marks = split(tokens, ALL_RELATIONS)
    relation = marks[0].text if len(marks) == 1 else ""
    if relation == "=":  # such a range is only that of the formula beside it
        return has_any(sides[1], (",",)) and len(content(sides[0])) <= 3
    if relation != r"\in":
        return False
    is_staged = knowledge.vocabulary.is_staged
    return is_staged or declare_outcomes(knowledge, *sides) or r"\{" not in content(sides[1])


def declare_partition(knowledge: Knowledge, tokens: Tokens) -> None:
    r"""As in "a partition $A_1, \dots, A_n$"."""
    with suppress(InputError):
        listed = split(without(tokens, r"\{", r"\}"), [",", r"\cup"])[0]
        first, last = (knowledge.reader.value(listed[end]) for end in (0, -1))
        if isinstance(first, Indexed) and isinstance(last, Indexed) and first.base == last.base:
            knowledge.variables.partitions.add(first.base.name)
            if first != last:
                knowledge.variables.ranges[partition_variable(first)] = first.indices[0], last.indices[0]
