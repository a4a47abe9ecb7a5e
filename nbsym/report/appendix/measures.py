"""A user's part of an appendix: definitions, measures written out, and variances."""

from collections.abc import Iterator, Sequence

from nbsym.algebra.model import Definition
from nbsym.notation.derivations.derivation import Derivation
from nbsym.notation.nodes import equation
from nbsym.report.appendix.blocks import Anchor, Paragraph, Proposition
from nbsym.report.appendix.typesetting import Run, Typesetter


def definitions(defined: Sequence[Definition], setter: Typesetter) -> Iterator[Paragraph]:
    if defined:
        labels = [Anchor("equation", f"definition-{number}") for number, _ in enumerate(defined, 1)]
        yield Paragraph(
            ["Define", *setter.displays([equation(*each) for each in defined], labels, as_typed=True)]
        )


def written_out(measures: Sequence[Derivation], setter: Typesetter) -> Iterator[Proposition]:
    for number, measure in enumerate(measures, 1):
        last = measure.steps[-1]
        if len(measure.steps) > 1 or (measure.k and last.left != last.right) or not last.left.is_Symbol:
            name = f"measure-{number}"
            stated = setter.display(last.equation, label=Anchor("equation", name))
            opening: Run = [f"With {measure.k} stages," if measure.k else "In terms of the probabilities,"]
            proof: Run = ["Substitute the definitions into ", setter.inline(last.left), "."]
            yield Proposition(
                Anchor("proposition", name), "", Paragraph([*opening, stated]), Paragraph(proof)
            )


def variances(derivations: Sequence[Derivation], setter: Typesetter) -> Iterator[Proposition]:
    for number, derivation in enumerate(derivations, 1):
        name, (*slopes, last) = f"variance-{number}", derivation.steps
        stated = setter.display(last.equation, label=Anchor("equation", name))
        statement: Run = [*setter.line(derivation.note[1:]), " Then, in large samples,", stated]
        proof: Run = ["The derivative is" if len(slopes) == 1 else "The derivatives are"] * bool(slopes)
        proof += setter.displays([slope.equation for slope in slopes])
        proof += ["The counts are multinomial, so the delta method gives ", Anchor("equation", name), "."]
        yield Proposition(Anchor("proposition", name), "Variance", Paragraph(statement), Paragraph(proof))
