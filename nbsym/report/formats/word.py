"""A summary as a Word document, with tables that can be edited and pasted into a manuscript."""

import io
import re
from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any

from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor

from nbsym.report.figures.canvas import render
from nbsym.report.formats.cells import (
    PrintedColumn,
    TableColumn,
    blocks_within,
    cell_text,
    columns_of,
    printable,
    rows_of,
)
from nbsym.report.formats.outline import Exhibit, outline
from nbsym.report.summary import Chart, Summary, Table

_TEXT_WIDTH = 6.5  # inches
_LINE = 110  # characters of a table's type in that width
_PADDING = 4  # characters that a cell's margins take
_PROSE = 44  # characters, beyond which a cell wraps
_CELL_STYLES = {False: "Table Text", True: "Table Number"}


def report_docx(summary: Summary) -> bytes:
    document, parts = _blank(summary.title), outline(summary)
    document.add_heading(_text(summary.title), 0)
    if summary.question:
        document.add_paragraph(_text(" ".join(summary.question)))
    for place, sentence in enumerate([*summary.finding, *summary.rules[:1]]):
        document.add_paragraph().add_run(_text(sentence)).bold = place == 0 or None
    _add_exhibits(document, "", filter(None, [parts.lead]))
    _add_list(document, "Notes", summary.notes)
    for heading, exhibits in parts.sections:
        _add_exhibits(document, heading, exhibits)
    if summary.methods:
        document.add_heading("Methods")
        document.add_paragraph(_text(summary.methods))
    _add_list(document, "To run this again", [f"{name}: {value}" for name, value in parts.rerun])
    if parts.supplement:
        document.add_heading("Supplement").paragraph_format.page_break_before = True
        _add_exhibits(document, "", parts.supplement)
    _add_list(document, "Choices made", [*summary.choices, *summary.details])
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def _text(text: str) -> str:
    """With true minus signs, since Word would end a line at a hyphen and part it from its number."""
    return re.sub(r"(?<![^ (])-(?=\d)", "−", printable(text))


def _blank(title: str) -> Any:
    document: Any = Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = _text(title)[:255], "", ""
    (page,) = document.sections
    page.left_margin = page.right_margin = (page.page_width - Inches(_TEXT_WIDTH)) // 2
    styles = document.styles
    styles["Normal"].font.name, styles["Normal"].font.size = "Arial", Pt(10)
    styles["Title"].font.size = Pt(17)
    styles["Caption"].font.color.rgb, styles["Caption"].font.bold = RGBColor(0, 0, 0), False
    styles["Caption"].font.size = Pt(9)
    for flush_right, name in _CELL_STYLES.items():
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.size = styles["Normal"], Pt(8.5)
        style.paragraph_format.space_before = style.paragraph_format.space_after = Pt(1.5)
        style.paragraph_format.line_spacing = 1
        style.paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT if flush_right else None
    return document


def _add_list(document: Any, heading: str, items: Sequence[str]) -> None:
    if items:
        document.add_heading(heading)
    for item in items:
        document.add_paragraph(_text(item), "List Bullet")


def _add_exhibits(document: Any, heading: str, exhibits: Iterable[Exhibit]) -> None:
    if heading:
        document.add_heading(_text(heading))
    for exhibit in exhibits:
        if isinstance(exhibit.content, Chart):
            _add_figure(document, exhibit.label, exhibit.content)
        else:
            _add_table(document, exhibit.label, exhibit.content)


def _add_caption(document: Any, label: str, text: str) -> Any:
    caption = document.add_paragraph(style="Caption")
    caption.add_run(f"{label}. ").bold = True
    caption.add_run(_text(text))
    return caption


def _add_figure(document: Any, label: str, chart: Chart) -> None:
    holder = document.add_paragraph()
    holder.paragraph_format.keep_with_next, holder.paragraph_format.space_before = True, Pt(10)
    picture = holder.add_run().add_picture(io.BytesIO(render(chart.draw, "png")))
    shrink = min(1, Inches(_TEXT_WIDTH) / picture.width)
    picture.width, picture.height = round(picture.width * shrink), round(picture.height * shrink)
    picture._inline.docPr.set("descr", _text(chart.caption))  # read aloud in place of the picture
    _add_caption(document, label, chart.caption)


def _add_table(document: Any, label: str, table: Table) -> None:
    """One too wide for the page continues below."""
    layout = _add_caption(document, label, table.title).paragraph_format
    layout.keep_with_next, layout.space_before, layout.space_after = True, Pt(12), Pt(4)
    columns = [_measured(column, narrow=False) for column in columns_of(table)]
    if sum(column.width for column in columns) > _LINE:
        columns = [_measured(column, narrow=True) for column in columns_of(table)]
    blocks = blocks_within(columns, _LINE, 0)
    for block in blocks:
        _add_grid(document, block)
        document.add_paragraph(_text(table.note) if block is blocks[-1] else "", _CELL_STYLES[False])


def _measured(column: TableColumn, *, narrow: bool) -> PrintedColumn:
    """In characters, with its margins. If `narrow`, each interval goes under its value, and prose wraps sooner."""
    heading, texts = _text(column.heading), [_text(cell_text(cell)) for cell in column.cells]
    if narrow and column.numeric:
        texts = [text.replace(" (", "\n(") for text in texts]
    # A heading may wrap between its words, which are bold and so a little wider.
    lengths = [len(word) + 2 for word in heading.split()]
    lengths += [_length(line) for text in texts for line in text.split("\n")]
    width = min(max([1, *lengths]), _PROSE // 2 if narrow else _PROSE)
    return PrintedColumn([heading, *texts], width + _PADDING, column.numeric)


def _length(text: str) -> int:
    """Capitals are half as wide again."""
    return len(text) + sum(map(str.isupper, text)) // 2


def _add_grid(document: Any, block: Sequence[PrintedColumn]) -> None:
    """Rules go above and below, as in a journal."""
    grid, rows = document.add_table(1, len(block)), rows_of(block)
    grid.autofit = False
    inches_each = _TEXT_WIDTH / max(sum(column.width for column in block), _LINE / 1.4)
    for column, in_grid, cell in zip(block, grid.columns, grid.rows[0].cells, strict=True):
        in_grid.width = cell.width = Inches(column.width * inches_each)
        # By its id: a style that is set by name is searched for among all the others.
        cell.paragraphs[0]._p.style = _CELL_STYLES[column.flush_right].replace(" ", "")
        cell.paragraphs[0].paragraph_format.keep_with_next = len(rows) < 20
        cell.paragraphs[0].add_run(" ")
    pattern = grid.rows[0]._tr
    pattern.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
    for row in rows:  # copying a styled row is many times quicker than styling each cell
        copy = deepcopy(pattern)
        for holder, text in zip(list(copy.iter(qn("w:r"))), row, strict=True):
            holder.text = text
        pattern.addprevious(copy)
    pattern.getparent().remove(pattern)
    grid.rows[0]._tr.trPr.append(OxmlElement("w:tblHeader"))
    for cell in grid.rows[0].cells:
        cell.paragraphs[0].runs[0].bold = True
        _rule(cell, "top", "bottom")
    if len(rows) > 1:
        for cell in grid.rows[-1].cells:
            _rule(cell, "bottom")


def _rule(cell: Any, *sides: str) -> None:
    borders = OxmlElement("w:tcBorders")
    for side in sides:
        borders.append(OxmlElement(f"w:{side}", {qn("w:val"): "single", qn("w:sz"): "6"}))
    cell._tc.get_or_add_tcPr().append(borders)
