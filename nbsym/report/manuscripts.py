"""The verdicts on a manuscript, in words."""

from collections.abc import Iterator, Mapping
from textwrap import fill, indent, shorten

from nbsym.manuscripts.verdicts import CheckedManuscript, Equation, Link, Used
from nbsym.report.wording.phrases import counted

PROBLEMS = ("refuted", "unreadable", "undecided")
_LINE = 100
_LONGEST = 400  # characters of a formula
_NOTATIONS = {
    "nbsym": "nbsym's, for k stages (tau, rho, r, W, O and the catalogue)",
    "standard": "standard, for two classes (sensitivity, specificity, predictive values, TP, FP and so on)",
    "none": "none; every symbol is the author's own",
}
_NOUNS = ("condition", "definition")


class ManuscriptReport(CheckedManuscript):
    """The verdicts, which print as the problems and a line of counts."""

    def to_text(self, *, all: bool = False) -> str:
        if not self.equations:
            return "No displayed equation was found, so nothing was checked."
        entries = [_entry(each, all) for each in self.equations if all or each.status in PROBLEMS]
        return "\n\n".join([f"Notation: {_NOTATIONS[self.notation]}.", *entries, _counts(self)])

    def __str__(self) -> str:
        return self.to_text()

    __repr__ = __str__


def _counts(checked: CheckedManuscript) -> str:
    tally = [
        counted(count, status)
        if status in _NOUNS
        else f"{count:,} {status.replace('no_claim', 'with no claim')}"
        for status, count in checked.counts.items()
        if count
    ]
    return f"{counted(len(checked.equations), 'equation')}: {', '.join(tally)}."


def _entry(equation: Equation, everything: bool) -> str:
    label = f" ({equation.label})" if equation.label else ""
    is_pinned = equation.pinned_k and equation.status in ("proved", "refuted")
    size = f" at k = {equation.pinned_k}" if is_pinned else ""
    lines = [_short(equation.source)]
    said = set()
    for number, link in enumerate(equation.links, 1):
        details = tuple(_details(link, equation.file))
        if (everything or link.status in PROBLEMS) and details and (link.source, details) not in said:
            said.add((link.source, details))
            if len(equation.links) == 1:
                lines += details
            else:
                lines.append(f"Link {number} of {len(equation.links)}, {link.status}: {_short(link.source)}")
                lines += (indent(detail, "    ") for detail in details)
    body = indent("\n".join(line.rstrip(": ") for line in lines if line), "    ")
    return (
        f"{equation.file}:{equation.line}{label}: {equation.status.replace('_', ' ')}{size}\n{body}".rstrip()
    )


def _details(link: Link, file: str) -> Iterator[str]:
    yield from (_used(each, file) for each in link.used)
    if link.exhaustive and link.status in ("proved", "refuted"):
        yield f"Taken as all the outcomes: {'; '.join(link.exhaustive)}"
    if link.reason:
        yield link.reason
    if link.counterexample:
        yield _counterexample(link.counterexample)
    if link.sides:
        yield "The left side is {} and the right side is {}.".format(*link.sides)
    if link.holds_when:
        yield f"It holds when {link.holds_when}"
    if link.repair:
        yield f"This is proved, and may be what was meant: {link.repair}"


def _used(used: Used, file: str) -> str:
    if not used.line:
        return (
            f"Uses the given {used.kind}: {_short(used.text)}" if used.file else f"Takes it that {used.text}."
        )
    place = f"line {used.line}" if used.file == file else f"{used.file}:{used.line}"
    source = place if used.kind == "earlier line" else f"the {used.kind} from {place}"
    return f"Uses {source}: {_short(used.text)}"


def _counterexample(values: Mapping[str, str]) -> str:
    """Lines that break only between values."""
    unbroken = ", ".join(f"{name} = {value}".replace(" ", "\0") for name, value in values.items())
    lines = fill(
        f"Counterexample: {unbroken}",
        _LINE,
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    return lines.replace("\0", " ")


def _short(formula: str) -> str:
    return shorten(formula, _LONGEST, placeholder=" ...", break_on_hyphens=False)
