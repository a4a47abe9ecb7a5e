"""Reading Markdown, with the additions of Quarto, R Markdown, bookdown, MyST and GitHub.

markdown-it finds the blocks. Formulas are found here, because Pandoc and MathJax let one run over what
CommonMark takes for blocks, such as a line that starts with a minus sign.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from nbsym.manuscripts.documents.collecting import Collector
from nbsym.manuscripts.documents.commands import DISPLAYS, INNER_DISPLAYS
from nbsym.manuscripts.documents.files import Files
from nbsym.manuscripts.documents.gathering import GatheredFormula
from nbsym.manuscripts.documents.latex import LatexReader, children
from nbsym.notation.limits import MAX_LENGTH
from nbsym.notation.tex.macros.definitions import READERS

MARKDOWN = (".md", ".markdown", ".qmd", ".rmd", ".rmarkdown", ".mdx")
_PROJECT_FILES = ("_quarto.yml", "_output.yml")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?![ \t]*\n).*?\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_HEADER_KEY = re.compile(
    r"^([ -]*)(?:include-in-header|in_header|include-before(?:-body)?|before_body|header-includes):"
    r".*(?:\n\1[ -].*|\n(?=\n))*",
    re.M,
)
_DEFINERS = "|".join(
    name[1:] for name in (*READERS, r"\def", r"\gdef", r"\edef", r"\let", r"\input", r"\usepackage")
)
_IN_PARAGRAPH = r"(?:[^\n]|\n(?![ \t]*\n))"
_SPECIAL = re.compile(
    r"(?P<comment><!--(?:(?!<!--).)*?-->)"
    r"|(?P<code><(?P<tag>pre|code|script|style)\b(?:(?!<(?P=tag)).)*?</(?P=tag)>"
    r"|(?P<fence>`{3,}+).*?(?P=fence)"
    rf"|(?P<ticks>`++){_IN_PARAGRAPH}{{0,2000}}?(?<!`)(?P=ticks)(?!`)|\]\([^()\s]*\)|https?://[^\s$]+)"
    r"|\{\{<\s*include\s+(?P<include>[^>{\n]*?)\s*>\}\}"
    r"|(?P<display>\$\$|\\\\?\[)"
    rf"|(?P<environment>\\begin\s*\{{(?P<name>(?:{'|'.join((*DISPLAYS, *INNER_DISPLAYS))})\*?)\}})"
    r"|\$`(?P<quoted>[^`]+)`\$"
    r"|\$(?P<inline>(?!\s)(?:\\text\{[^{}]*\}|\\.|[^$\\\n]|\n(?![ \t]*\n)){1,2000}+)(?<!\s)\$(?!\d)"
    r"|\$(?P<spaced>(?![0-9.,]+\s)(?=[^$\n]*[=\\_^])[^$\n]{1,500})\$(?!\d)"  # MathJax allows spaces inside
    rf"|\\\\?\((?P<bracketed>(?:(?!\\\(){_IN_PARAGRAPH}){{0,2000}}?)\\\\?\)"
    rf"|(?P<definition>\\(?:{_DEFINERS})(?![a-zA-Z]))"
    r"|\\(?P<escaped>[^a-zA-Z])"
    r"|(?P<markup></?[a-zA-Z][\w-]*(?:\s+[\w-]+=[^<>]*)?\s*/?>|\{[#.][^{}\n]*\}"
    r"|^[ \t>]*>|^[ \t]*:::.*?$|\\[a-zA-Z]+|[*{}]+|\b_+|_+\b)"
    r"|(?P<remark>^%[^\n]*)|(?P<cell>\|)|(?P<blank>\n[ \t>]*(?=\n))|\n",
    re.S | re.M,
)
_MARKER = re.compile(r"[ \t>]*(?:#+|[-+*]|\d+[.)])?")
# Indented text is no code after an admonition, a tab, a definition, a footnote, a tag or a lettered item.
_CONTAINER = re.compile(r"""(?:!!!|\?\?\?|=== ["']|: |\[\^|<\w|\(?(?:[a-zA-Z@#]|[ivx]+|\d+)[.)] )""")
_PROSE_FENCE = re.compile(
    r"\{(?:prf:\w+|theorem|lemma|corollary|proposition|definition|example|exercise|proof|remark|solution|block2?"
    r"|asis|note|tip|hint|warning|important|admonition|dropdown|margin)\b"
)
_LABEL = re.compile(r"[ \t]*(?:\{\s*#([^\s{}]+)[^{}\n]*\}|\((eq[\w:-]*)\))")
_LABEL_INSIDE = re.compile(r"\(\\#([^()\s]+)\)|^[ \t]*:(?:label|name):[ \t]*(\S+)", re.M)
_COMPUTED = re.compile(r"`[^`]*`")
_LOOKS_LIKE_MATH = re.compile(r"[=<>^]|\\[a-zA-Z]")


class _Block(NamedTuple):
    start: int
    stop: int
    kind: str  # markdown-it's name for it
    info: str = ""


class MarkdownReader:
    def __init__(self, files: Files, parts: Collector, latex: LatexReader) -> None:
        self._files, self._parts, self._latex = files, parts, latex
        self._doubles_inline = False

    def read_main(self, path: Path) -> None:
        for name in _PROJECT_FILES:
            if project := self._files.find([name]):
                with self._files.opened(project) as self._parts.source:
                    self._headers(len(self._parts.source.text))
        self._read_file(path)

    def _read_file(self, path: Path) -> None:
        outer = self._parts.source
        with self._files.opened(path) as source:
            self._parts.source = source
            front = _FRONT_MATTER.match(source.text)
            start = front.end() if front else 0
            self._headers(start)
            self._doubles_inline = path.suffix.lower() in (".md", ".markdown") and _is_kramdown(source.text)
            self._read(start, len(source.text))
        self._parts.source = outer

    def _headers(self, stop: int) -> None:
        """Learn the macros that the YAML holds, or whose files it names."""
        source = self._parts.source
        for key in _HEADER_KEY.finditer(source.text, 0, stop):
            self._latex.read_definitions(source, *key.span())
            for name in re.finditer(r"(?<![{\w./-])[\w./-]+\.(?:tex|sty)\b", key[0]):
                if path := self._files.find([name[0]]):
                    with self._files.opened(path) as header:
                        self._latex.read_definitions(header)
                else:
                    self._parts.missing(name[0], key.start() + name.start())

    def _include(self, name: str, at: int) -> None:
        path = self._files.find([name.strip("\"'").lstrip("/")], beside_first=True)
        if path is None:
            self._parts.missing(name, at)
        else:  # Quarto reads even a .tex file as Markdown
            self._read_file(path)

    def _read(self, place: int, stop: int) -> None:
        text = self._parts.source.text
        blocks = list(_blocks(text, place, stop))
        fences = [block.start for block in blocks if block.kind == "fence"] + [stop]
        blocks.reverse()
        fences.reverse()
        in_heading = False
        while place < stop:
            while blocks and blocks[-1].start < place:  # it began inside a formula or a comment
                blocks.pop()
            while fences[-1] < place:
                fences.pop()
            if blocks and blocks[-1].start == place:
                block = blocks.pop()
                in_heading = block.kind == "heading_open"
                place = self._block(block)
                continue
            found = _SPECIAL.search(text, place, stop)
            self._parts.words(text[place : found.start() if found else stop], place)
            if not found:
                break
            if in_heading and found[0].startswith("\n"):
                in_heading = False
                self._parts.divide("paragraph", found.start())
            place = self._special(found, fences[-1])

    def _block(self, block: _Block) -> int:
        """Deal with the start of a block, and return where reading goes on."""
        source = self._parts.source
        if block.kind in ("heading_open", "list_item_open"):
            self._parts.divide("section" if block.kind == "heading_open" else "item", block.start)
            marker = _MARKER.match(source.text, block.start)
            return marker.end() if marker else block.start
        lines = source.text[block.start : block.stop].splitlines(keepends=True)
        is_closed = len(lines) > 1 and re.fullmatch(r"[\s>]*(`{3,}|~{3,})\s*", lines[-1])
        start, stop = block.start + len(lines[0]), block.stop - (len(lines[-1]) if is_closed else 0)
        if block.kind == "fence" and not is_closed:
            self._parts.unseen(
                "This code fence is never closed, so what follows it was not read.", block.start
            )
        elif block.info in ("math", "{math}", "{.math}"):
            self._display(block.start, start, stop, block.stop - lines[-1].endswith("\n"))
        elif block.info in ("{=latex}", "{=tex}"):
            self._latex.read(source, start, stop)
        elif _PROSE_FENCE.match(block.info):
            self._read(start, stop)
        elif block.info.startswith("{"):
            options = [block.info, *(line for line in lines if line.startswith("#|"))]
            for name in children(" ".join(options)):
                self._include(name, block.start)
        return block.stop

    def _special(self, found: re.Match[str], limit: int) -> int:
        """Deal with what is not plain text, and return where reading goes on."""
        kind, at = found.lastgroup, found.start()
        if kind in ("display", "environment"):
            return self._delimited(found, limit)
        if kind == "definition":
            stop = _end_of_definition(found.string, at, limit)
            self._latex.read(self._parts.source, at, stop)
            return stop
        if kind in ("inline", "quoted", "spaced", "bracketed"):
            self._parts.inline(self._formula(*found.span(kind)), at)
        elif kind == "comment":
            self._latex.directive(found[0][4:-3].strip("-"), at)
        elif kind == "include":
            self._include(found[kind], at)
        elif kind in ("blank", "cell"):
            self._parts.divide("paragraph" if kind == "blank" else "item", at)
        elif kind not in ("markup", "remark"):
            self._parts.words(found[kind] if kind == "escaped" else " ", at)
        return found.end()

    def _delimited(self, opener: re.Match[str], limit: int) -> int:
        text, at, name = opener.string, opener.start(), opener["name"]
        closer = rf"\end{{{name}}}" if name else opener[0].replace("[", "]")
        end = text.find(closer, opener.end(), min(limit, at + MAX_LENGTH))
        inside = text[opener.end() : max(end, 0)]
        opens_line = not _line_before(text, at).strip(" \t>")
        is_closed = end >= 0 and (opens_line or bool(name) or not re.search(r"\n\s*\n", inside))
        stop = end + len(closer)
        if closer.endswith("]") and not (is_closed and _LOOKS_LIKE_MATH.search(inside)):
            self._parts.words("[", at)  # an escaped bracket
            return opener.end()
        if not is_closed:
            self._parts.unseen(f"{opener[0]} is never closed by {closer}.", at)
            return opener.end()
        if name:
            self._display(at, at, stop, stop)
        elif closer == "$$" and self._doubles_inline and not _stands_alone(text, at, stop):
            self._parts.inline(self._formula(opener.end(), end), at)
        else:
            label = _LABEL.match(text, stop)
            self._display(at, opener.end(), end, stop, label and (label[1] or label[2]))
            return label.end() if label else stop
        return stop

    def _display(self, at: int, start: int, end: int, stop: int, label: str | None = None) -> None:
        formula = self._formula(start, end)
        inside = _LABEL_INSIDE.search(self._parts.source.text, start, end)
        if not formula.is_blank:  # else it only defines macros
            self._parts.display(formula, at, stop, label or (inside and (inside[1] or inside[2])))

    def _formula(self, start: int, stop: int) -> GatheredFormula:
        source = self._parts.source
        text = _LABEL_INSIDE.sub(lambda label: " " * len(label[0]), source.text[start:stop])
        text = _COMPUTED.sub(lambda code: "?".ljust(len(code[0])), text)
        line = _line_before(source.text, start - 1)
        if quotes := line[: len(line) - len(line.lstrip(" \t>"))].count(">"):
            text = re.sub(rf"(?m)^(?:[ \t]*>){{1,{quotes}}}", lambda marks: " " * len(marks[0]), text)
        formula = self._latex.formula(re.sub(r"\n(?=[ \t]*\n)", " ", text), start)
        if re.search(r"[0-9] ?%(?!\s*nbsym)", text):
            formula.fault = r"A bare % starts a comment, which hides the rest of its line. Write \%."
        return formula


def _blocks(text: str, start: int, stop: int) -> Iterator[_Block]:
    """Code, headings and list items, in order."""
    from markdown_it import MarkdownIt

    lines = text[start:stop].split("\n")
    places = [start]
    for line in lines:
        places.append(min(places[-1] + len(line) + 1, stop))
    parser = MarkdownIt("commonmark", {"html": False}).disable(["inline", "lheading", "reference"])
    for token in parser.parse("\n".join(lines)):
        if token.map and token.type in ("fence", "code_block", "heading_open", "list_item_open"):
            first, last = token.map
            above = (lines[number] for number in range(first - 1, -1, -1) if lines[number][:4].strip())
            if token.type != "code_block" or not _CONTAINER.match(next(above, "").lstrip()):
                yield _Block(places[first], places[last], token.type, token.info.strip())


def _line_before(text: str, at: int) -> str:
    return text[max(at - 200, 0) : at].rpartition("\n")[2]


def _stands_alone(text: str, start: int, stop: int) -> bool:
    before, after = _line_before(text, start), text[stop : stop + 200].partition("\n")[0]
    return "\n" in text[start:stop] or not re.search(r"[^\W\d]", before + after)


def _is_kramdown(text: str) -> bool:
    """Jekyll's Markdown has no single dollars, and writes $$ inside a sentence for inline mathematics."""
    rest = re.sub(r"(?s)\$\$.*?\$\$|```.*?```", "\0", text)
    return bool(re.search(r"\w \0 \w", rest)) and not re.search(r"\$[^\s$][^$\n]*(?<!\s)\$", rest)


def _end_of_definition(text: str, start: int, limit: int) -> int:
    """The end of the first line at which all braces are closed, and after which none opens."""
    depth = 0
    for found in re.compile(r"\\.|[{}]|\n(?![ \t]*\{)|\$").finditer(text, start, limit):
        depth += (found[0] == "{") - (found[0] == "}")
        if depth <= 0 and found[0] in "\n$":
            return found.start()
    return limit
