"""The appendix as Markdown. Quarto numbers things itself; for Word and other readers the numbers are written in."""

import re
from typing import Literal

from nbsym.manuscripts.documents.pandoc import pandoc
from nbsym.notation.layout import ROW
from nbsym.report.appendix.blocks import (
    Anchor,
    Appendix,
    AppendixBlock,
    DisplayedEquation,
    DisplayedMatrix,
    Glossary,
    Heading,
    Inline,
    Math,
    Paragraph,
    Proposition,
    Text,
)

_PREFIXES = {"equation": "eq", "table": "tbl", "proposition": "prp"}
_GAP = "\N{NO-BREAK SPACE}" * 3
_RULE = 80  # dashes under a table's head, whose shares give the columns' widths


def as_markdown(appendix: Appendix, reader: Literal["quarto", "word", "any"]) -> str:
    writer = _Writer(appendix.numbers(), reader)
    title = (
        f"# {writer.text(appendix.title)}"
        if reader == "quarto"
        else f"# Appendix A. {writer.text(appendix.title)}"
    )
    pinned = [f"<!-- nbsym: k={appendix.stages} -->", "<!-- nbsym: k=any -->"] if appendix.stages else []
    return "\n\n".join([*pinned[:1], title, *map(writer.block, appendix.blocks), *pinned[1:]]) + "\n"


def as_word(appendix: Appendix) -> bytes:
    arguments = ["--from=markdown", "--to=docx", "--output=-"]
    return pandoc(arguments, "write the appendix for Word", as_markdown(appendix, "word"))


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_{}\[\]<>#$@|~^&]", lambda found: "\\" + found[0], text)


def _in_one_column(lines: list[str], ending: str) -> str:
    """Rows that need no alignment. Each has something before its operator, as LibreOffice requires."""
    first, *rest = (re.sub(r"(?<!\\)&(\\quad)?", "", line, count=1) for line in lines)
    body = ROW.join([first, *(rf"\text{{{_GAP * 2}}} {line}" for line in rest)]) + ending
    return f"\\begin{{array}}{{l}}\n{body}\n\\end{{array}}" if rest else body


class _Writer:
    def __init__(self, numbers: dict[Anchor, str], reader: str) -> None:
        self._numbers, self._reader = numbers, reader
        self._for_quarto = reader == "quarto"

    def text(self, text: Text) -> str:
        return "".join(map(self._part, text))

    def block(self, block: AppendixBlock) -> str:
        if isinstance(block, Heading):
            return f"## {_escaped(block.words)}"
        if isinstance(block, Paragraph):
            return re.sub(r" *\n\s*", "\n", "".join(map(self._part, block.parts))).strip()
        if isinstance(block, DisplayedMatrix):
            return "\n".join(
                [self.text(block.introduction), *(f"$$\n{self._math(array)}\n$$" for array in block.arrays)]
            )
        return self._table(block) if isinstance(block, Glossary) else self._proposition(block)

    def _key(self, label: Anchor) -> str:
        return f"{_PREFIXES[label.kind]}-app-{label.name}"

    def _part(self, part: Inline | DisplayedEquation) -> str:
        if isinstance(part, str):
            return _escaped(part)
        if isinstance(part, Math):
            return f"${self._math(part.latex)}$"
        if isinstance(part, DisplayedEquation):
            return self._equation(part)
        if part.kind == "equation":
            return f"([-@{self._key(part)}])" if self._for_quarto else f"({self._numbers[part]})"
        return f"@{self._key(part)}" if self._for_quarto else f"{part.kind.title()} {self._numbers[part]}"

    def _equation(self, equation: DisplayedEquation) -> str:
        label = equation.label
        if self._reader == "word":  # it has no \tag
            number = rf" \text{{{_GAP * 2}({self._numbers[label]})}}" if label else ""
            return f"\n$$\n{self._math(_in_one_column(equation.lines, number))}\n$$\n"
        if label and not self._for_quarto:
            return f"\n$$\n{equation.block} \\tag{{{self._numbers[label]}}}\n$$\n"
        return f"\n$$\n{equation.block}\n$$" + (f" {{#{self._key(label)}}}\n" if label else "\n")

    def _math(self, latex: str) -> str:
        """Word processors space \\mathrm's letters as variables, and some fail on a lone operator or an empty cell."""
        if self._reader != "word":
            return latex
        latex = latex.replace(r"\left[", r"\left(").replace(r"\right]", r"\right)")
        # As in p_{i+}.
        latex = re.sub(r"(\+|\\cdot) ?\}", lambda dot: rf"\text{{{'+' if dot[1] == '+' else '·'}}}}}", latex)
        latex = re.sub(r"\\(?:big|Bigg)[lr]([][()])", r"\\text{\1}", latex)  # a bracket that spans rows
        return re.sub(r"\\mathrm(?=\{[a-zA-Z]+\})", r"\\text", latex).replace(
            "\n & ", f"\n\\text{{{_GAP}}} & "
        )

    def _table(self, table: Glossary) -> str:
        widths = [round(_RULE * (1 - table.share))] * 2
        widths[table.wrapped] = round(_RULE * table.share)
        lines = [
            table.head,
            [":" + "-" * width for width in widths],
            *(map(self.text, row) for row in table.rows),
        ]
        caption = _escaped(table.caption)
        if self._for_quarto:
            caption += f" {{#{self._key(table.label)}}}"
        else:
            caption = f"{self._part(table.label)}. {caption}"
        return "\n".join([*(f"| {' | '.join(cells)} |" for cells in lines), "", f": {caption}"])

    def _proposition(self, proposition: Proposition) -> str:
        statement, title = self.block(proposition.statement), _escaped(proposition.title)
        proof = self.block(proposition.proof)
        if self._for_quarto:
            heading = f"## {title}\n\n" if title else ""
            return f"::: {{#{self._key(proposition.label)}}}\n{heading}{statement}\n:::\n\n::: {{.proof}}\n{proof}\n:::"
        name = self._part(proposition.label) + (f" ({title})" if title else "")
        return f"**{name}.** {statement}\n\n*Proof.* {proof} ∎"
