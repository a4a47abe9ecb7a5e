"""The catalogue's part of an appendix: a table of the simple definitions, and propositions for the rest."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from sympy import Symbol

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.forms import resolve
from nbsym.algebra.matrices import MATRICES
from nbsym.algebra.quantity import SUBSTITUTIONS, Step
from nbsym.algebra.symbols import u
from nbsym.notation.nodes import equation
from nbsym.report.appendix.blocks import Anchor, AppendixBlock, Glossary, Paragraph, Proposition, Text
from nbsym.report.appendix.typesetting import Run, Typesetter, capitalised, series

Steps = Mapping[str, Sequence[Step]]

# Each proposition's title and quantities, after those that it needs. Any other quantity is a definition.
_PROPOSITIONS = {
    "Expected utility": ("eu_rule_in", "eu_rule_out"),
    "Expected loss": ("el_rule_in", "el_rule_out"),
    "Net benefit": ("nb_rule_in", "nb_rule_out"),
    "Relative net benefit": ("rnb_rule_in", "rnb_rule_out"),
    "Other measures of value": ("nb_negative_test", "cost_of_mistakes", "weighted_accuracy"),
    "Against a random test": ("eu_random", "nb_random", "rnb_random"),
    "Likelihood ratios": ("gplr", "gnlr", "gnlr_stage1", "diagnostic_odds_ratio"),
    "Operating slope": ("oos",),
    "Where the test pays": ("r_upper", "r_lower_exact", "r_lower", "r_mid"),
    "Balancing ratios": ("r_utility", "r_loss"),
}
_DERIVED = {name for names in _PROPOSITIONS.values() for name in names}
_OPENINGS = {
    "Likelihood ratios": "A likelihood ratio is the r at which a net benefit is zero, over the odds of disease. "
}
_WIDEST_IN_TABLE = 18.0  # em
_MOST_ROWS = 12


def definitions(steps: Steps, setter: Typesetter) -> list[AppendixBlock]:
    stated = {name: equation(Symbol(name), steps[name][0].right) for name in steps if name not in _DERIVED}
    short = [name for name, statement in stated.items() if setter.width(statement) <= _WIDEST_IN_TABLE]
    rows: dict[tuple[str, str], list[tuple[Text, Text]]] = {}
    for name in short:
        row = setter.words(capitalised(CATALOGUE[name].meaning)), [setter.inline(stated[name])]
        rows.setdefault(
            _theme(name) if len(short) > _MOST_ROWS else ("definitions", "Definitions."), []
        ).append(row)
    tables = [
        Glossary(Anchor("table", key), caption, ("Quantity", "Definition"), listed, wrapped=0, share=0.44)
        for (key, caption), listed in rows.items()
    ]
    parts: Run = ["The simple definitions are in ", *series([table.label] for table in tables), ". "] * bool(
        tables
    )
    for name in (name for name in stated if name not in short):
        parts += [*_subject(name, setter), setter.display(stated[name], label=Anchor("equation", _key(name)))]
    return [Paragraph(parts), *tables] if parts else []


def _theme(name: str) -> tuple[str, str]:
    if CATALOGUE[name].square_only:
        return "staging", "Accuracy of staging."
    if resolve(Symbol(name)).has(u):
        return "utilities", "Value under a full matrix of utilities."
    return "definitions", "Any positive result against any diseased stage."


def propositions(steps: Steps, setter: Typesetter) -> Iterator[Proposition]:
    for title, group in _PROPOSITIONS.items():
        if not (names := [name for name in group if name in steps]):
            continue
        statement: Run = []
        proof: Run = list(setter.words(_OPENINGS.get(title, "")))
        for name in names:
            label = Anchor("equation", _key(name))
            result = equation(Symbol(name), steps[name][-1].right)
            statement += [*_subject(name, setter), setter.display(result, label=label)]
            proof += _working(steps[name], ["For ", label, ", "] if len(names) > 1 else [], setter)
        if any(steps[name][-1].reason in SUBSTITUTIONS for name in names):
            proof.append(f"Substituting the definitions gives the stated form{'s' * (len(names) > 1)}.")
        yield Proposition(
            Anchor("proposition", _key(names[0])), title, Paragraph(statement), Paragraph(proof)
        )


def steps_shown(name: str, steps: Sequence[Step]) -> Sequence[Step]:
    """Of a simple quantity, only the definition appears."""
    return steps if name in _DERIVED else steps[:1]


def matrices_behind(steps: Steps) -> list[str]:
    """The matrices that the propositions' proofs speak of."""
    reasons = " ".join(step.reason for name in _DERIVED & steps.keys() for step in steps[name])
    return [name for name, matrix in MATRICES.items() if re.search(f"the {matrix.meaning}(?! for)", reasons)]


def _key(name: str) -> str:
    return name.replace("_", "-")


def _subject(name: str, setter: Typesetter) -> Run:
    meaning = CATALOGUE[name].meaning.removeprefix("the ")
    is_plural = meaning.partition(",")[0].endswith("ives")
    return [*setter.words(f"The {meaning}{',' * (',' in meaning)} {'are' if is_plural else 'is'}")]


def _working(steps: Sequence[Step], opening: Run, setter: Typesetter) -> Run:
    """A sentence, and one chain of equations, for each run of steps with the same left side."""
    parts = opening
    for left, group in groupby(
        (step for step in steps if step.reason not in SUBSTITUTIONS), lambda step: step.left
    ):
        run = list(group)
        reasons = ", then ".join(step.reason[0].lower() + step.reason[1:] for step in run)
        sentence = "solving gives " if reasons == "solve" else f"{reasons}: "
        words = setter.words(sentence if parts is opening and opening else capitalised(sentence))
        parts = [*parts, *words, *setter.chain(left, [step.right for step in run])]
    return parts
