"""An appendix's account of its symbols."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from sympy import Basic, IndexedBase, S, Sum, Symbol

from nbsym.algebra.model import K_STAGE, Array, Model, name_of
from nbsym.algebra.roles import STANDARD, Roles, roles_of
from nbsym.algebra.symbols import W, b, d, harm, q, r, rho, tau, u
from nbsym.errors import InputError
from nbsym.notation.nodes import equation
from nbsym.report.appendix.blocks import Anchor, AppendixBlock, Glossary, Inline, Math, Paragraph
from nbsym.report.appendix.typesetting import Typesetter, series

_MEANINGS: dict[str, tuple[Basic, tuple[str | Basic, ...]]] = {
    "tau": (tau[b, d], ("Probability of result ", b, " at stage ", d, "; at each stage these sum to 1")),
    "rho": (rho[d], ("Prevalence of stage ", d, "; the prevalences sum to 1")),
    "r": (r, ("Harm of a false positive over the benefit of a true positive",)),
    "q": (q[b], ("Probability of result ", b, " from a test that ignores the subject")),
    "u": (u[b, d], ("Utility of acting on result ", b, " at stage ", d)),
    "harm": (harm, ("Cost of testing, in units of utility",)),
}
_VALUES = {
    "real": "real",
    "positive": "positive",
    "nonnegative": "not negative",
    "probability": "between 0 and 1",
}


def notation(
    model: Model, used: Collection[str], stages: int | None, setter: Typesetter, *, has_catalogue: bool
) -> list[AppendixBlock]:
    arrays = [array for array in model.arrays if array.name in used and array.name not in model.defined]
    standard = [array.name for array in arrays if array in K_STAGE.arrays and array.name in _MEANINGS]
    own = [array for array in arrays if array not in K_STAGE.arrays and array.name != W.name]
    parts = [part for array in own for part in _described(array, model, stages, setter)]
    with suppress(InputError):  # a paper need not have one table of results by stages
        roles = roles_of(model)
        is_staged = has_catalogue or bool({tau.name, rho.name} & set(standard))
        is_oriented = roles != STANDARD and roles.table is not None and roles.stage_axis is not None
        if is_staged or (is_oriented and name_of(roles.table) in used):
            parts = [*_stages(roles, stages, setter, has_negative=is_staged), *parts]
    if stages and model.size and model.size.name in used:
        parts += ["Throughout, ", setter.inline(equation(model.size, S(stages))), ". "]
    if not standard:
        return [Paragraph(parts)] if parts else []
    rows = [
        ([setter.inline(symbol)], setter.line(meaning))
        for name, (symbol, meaning) in _MEANINGS.items()
        if name in standard
    ]
    table = Glossary(
        Anchor("table", "notation"), "Notation.", ("Symbol", "Meaning"), rows, wrapped=1, share=0.8
    )
    return [Paragraph([*parts, table.label, f" lists the {'other ' * bool(own)}symbols."]), table]


def _stages(roles: Roles, stages: int | None, setter: Typesetter, *, has_negative: bool) -> Iterator[Inline]:
    last = roles.first + stages - 1 if stages else roles.last
    yield from (
        "The true stage ",
        Math("D"),
        " and the test result ",
        Math("T"),
        f" run from {roles.first} to ",
    )
    yield from (setter.inline(last), ". ")
    if has_negative:
        yield f"Stage {roles.first} is disease-free and result {roles.first} is negative. "
    if roles == STANDARD:
        yield "In every matrix, rows are results and columns are true stages. All probabilities are positive. "
    elif roles.table is not None and roles.stage_axis is not None:
        result, stage = roles.result[0], roles.stage[0]
        joint = "," if roles.is_joint else r" \mid"
        event = f"T = {result}{joint} D = {stage}"
        meaning: list[str | Math] = (
            ["the number of subjects with ", Math(event)] if roles.holds_counts else [Math(f"P({event})")]
        )
        yield from ("Write ", setter.inline(roles.cell(result, stage)), " for ", *meaning, ". ")


def _described(array: Array, model: Model, stages: int | None, setter: Typesetter) -> Iterator[Inline]:
    letters = [Symbol(letter) for letter in "ijlm"[: len(array.axes)]]
    if not letters:
        yield from ("The number ", setter.inline(Symbol(array.name)), f" is {_VALUES[array.values]}. ")
        return
    entry, pinned = IndexedBase(array.name)[tuple(letters)], {model.size: stages} if stages else {}
    axes = [(S(first), S(last).xreplace(pinned)) for first, last in array.axes]
    ranges = []
    for first, last in dict.fromkeys(axes):
        named = ", ".join(
            str(letter) for letter, axis in zip(letters, axes, strict=True) if axis == (first, last)
        )
        ranges.append(
            [Math(rf"{named} = {setter.inline(first).latex}, \dots, {setter.inline(S(last)).latex}")]
        )
    yield from ("For ", *series(ranges), ", the ")
    if not array.sums_over:
        yield from ("numbers ", setter.inline(entry), f" are {_VALUES[array.values]}. ")
        return
    total = Sum(entry, *((letters[axis], *axes[axis]) for axis in reversed(array.sums_over)))
    yield from (
        "probabilities ",
        setter.inline(entry),
        " are positive, with ",
        setter.inline(equation(total, S.One)),
        ". ",
    )
