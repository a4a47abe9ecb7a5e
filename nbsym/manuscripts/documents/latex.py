"""Reading LaTeX, and Sweave's LaTeX with R chunks, as far as it decides what is typeset."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from nbsym.errors import InputError
from nbsym.manuscripts.documents import commands as known
from nbsym.manuscripts.documents.collecting import DIRECTIVE, Collector
from nbsym.manuscripts.documents.files import Files, Source
from nbsym.manuscripts.documents.gathering import CLOSERS, END, INLINE, OPENERS, GatheredFormula, Gatherer
from nbsym.notation.tex.macros.expander import Expander, Runaway
from nbsym.notation.tex.macros.input import Input, Unbalanced, concatenated, is_command, lexed
from nbsym.notation.tex.tokens import PARAGRAPH, Token, Unreadable

SWEAVE = (".rnw", ".snw")
CHILD = re.compile(r"""\bchild\s*[=:]\s*(?:c\(|\[)?((?:\s*["']?[^\s"',()>}\]=]+\.\w+["']?,?)+)""")
_CHUNK = re.compile(
    r"^[ \t]*<<([^\n]*)>>=.*?(?:^[ \t]*@(?=\s|\Z)[^\n]*|(?=^[ \t]*<<[^\n]*>>=)|\Z)", re.M | re.S
)
_VERB = re.compile(r"\*?(?:\[[^]\n]*\])?(?:\{(?:[^{}\n]|\{[^{}\n]*\})*\}|([^a-zA-Z\s])[^\n]*?\1)")
_CLOSER = re.compile(r"(?:\\end\s*\{[^{}]*\}|\\[a-zA-Z@]+|\\?.)\}*", re.S)
_EXPL3 = re.compile(r".*?(?=\\ExplSyntaxO|\\begin\{document\}|\Z)", re.S)
_SLIDES = re.compile(r"<[^<>\n$\\]{1,40}>")
_INCLUDING = (*known.INPUTS, *known.IMPORTS, r"\InputIfFileExists")


class LatexReader:
    def __init__(self, files: Files, parts: Collector) -> None:
        self._files, self._parts = files, parts
        self._commands = self._command_table()
        fixed = {*OPENERS, *CLOSERS, *INLINE, *INLINE.values(), *self._commands, r"\begin", r"\end"}
        fixed |= {rf"\{name}" for name in ("document", *known.TABLES, *known.SLIDES)}
        self._expander = Expander({*OPENERS, *CLOSERS, *_INCLUDING}, fixed)
        self._gatherer = Gatherer(self._expander, self._inserted_text)
        self._verbatim, self._blocks = set(known.VERBATIM), set(known.BLOCKS)
        self._packages: set[Path] = set()
        self._environments: list[str] = []
        self._closing: list[tuple[int, Callable[[Token], None]]] = []  # what to do when a group ends
        self._at_beginning: list[Token] = []
        self._in_preamble = self._ended = False
        self._documents = 0  # a subfile has a document environment of its own

    def _command_table(self) -> dict[str, Callable[[Token], object]]:
        return {
            **dict.fromkeys(known.SETTINGS, lambda use: self._arguments(known.SETTINGS[use.text])),
            **dict.fromkeys(known.REFERENCES, self._reference),
            **dict.fromkeys(known.SECTIONS, self._heading),
            **dict.fromkeys(known.FOOTNOTES, self._footnote),
            **dict.fromkeys(known.INPUTS, lambda use: self._include(self._file_name(), use)),
            **dict.fromkeys(known.IMPORTS, self._import),
            **dict.fromkeys(known.PACKAGES, self._load),
            **dict.fromkeys(known.DECLARES_VERBATIM, lambda _: self._verbatim.add(self._arguments(1)[0])),
            **dict.fromkeys((r"\verb", r"\Verb", r"\lstinline", r"\url", r"\href", r"\path"), self._verb),
            **dict.fromkeys((r"\IfFileExists", r"\InputIfFileExists"), self._if_file_exists),
            r"\mintinline": self._verb,
            r"\includecomment": lambda _: self._verbatim.discard(self._arguments(1)[0]),
            r"\newtheorem": lambda _: self._blocks.add(self._arguments(1)[0]),
            r"\AtBeginDocument": self._defer,
            r"\ExplSyntaxOn": lambda _: self._input.raw(_EXPL3),
            r"\endinput": self._end_input,
            r"\ensuremath": self._ensure_math,
            r"\item": lambda use: self._parts.divide("item", use.at),
            PARAGRAPH: lambda use: self._parts.divide("paragraph", use.at),
        }

    @property
    def _input(self) -> Input:
        return self._expander.input

    # Files and parts of them

    def read_file(self, path: Path) -> None:
        with self._files.opened(path) as source:
            self.read(_without_chunks(source) if path.suffix.lower() in SWEAVE else source)

    def read(self, source: Source, start: int = 0, stop: int | None = None) -> None:
        with self._reading(source, start, stop):
            at = start
            while not self._ended:
                try:
                    run = self._expander.plain()
                    token = run or self._expander.next()
                    self._directives(len(source.text) if token is None else token.at)
                    if token is None:
                        break
                    at = token.at
                    self._words(token) if run else self._act(token)
                except Unreadable as error:
                    self._failed(error, at if error.at is None else error.at)

    def read_definitions(self, source: Source, start: int = 0, stop: int | None = None) -> None:
        """Read a package or a header, in which nothing is typeset."""
        expander = self._expander
        outer = expander.in_package, expander.conditionals.open[:], expander.table.depth
        expander.in_package = True
        self.read(source, start, stop)
        expander.in_package, expander.conditionals.open, depth = outer
        while expander.table.depth > depth:
            expander.table.close()

    def formula(self, text: str, at: int) -> GatheredFormula:
        """What another format marks as mathematics. Its definitions last, as they do in MathJax."""
        with self._expander.reading(source := Input(text)):
            formula = self._gatherer.whole()
        for comment in source.comments:
            self.directive(comment.text, at + comment.at)
        formula.tokens = [Token(token.text, at + token.at) for token in formula.tokens]
        return formula

    def directive(self, text: str, at: int) -> None:
        if not (found := DIRECTIVE.fullmatch(text.strip())):
            return
        with self._expander.reading(Input(found[1].strip())):
            formula = self._gatherer.whole()
        if formula.fault:
            raise InputError(f"{self._place(at)}: {formula.fault}")
        self._parts.directive(found[1].strip(), formula.tokens, at)

    @contextmanager
    def _reading(self, source: Source, start: int, stop: int | None) -> Iterator[None]:
        outer, self._parts.source = self._parts.source, source
        with self._expander.reading(Input(source.text, start, stop)):
            yield
        self._parts.source = outer

    def _directives(self, before: int) -> None:
        comments = self._input.comments
        while comments and comments[0].at <= before:
            self.directive(*comments.popleft())

    def _place(self, at: int) -> str:
        return f"{self._parts.source.name}, line {self._parts.source.line_of(at)}"

    def _failed(self, error: Unreadable, at: int) -> None:
        self._expander.spend(len(self._input.waiting))
        if self._expander.in_package:  # what it fails to define is unreadable wherever it is used
            if isinstance(error, Runaway):
                self._input.place = self._input.stop
            return
        if isinstance(error, Unbalanced):
            raise InputError(f"{self._place(at)}: {error}")
        self._parts.unseen(str(error), at)

    # Text

    def _act(self, token: Token) -> None:
        text = token.text
        if is_command(text) and text[-1].isalpha():
            self._input.raw(_SLIDES)
        if text == "$" and self._input.peek() == "$":
            token = Token("$$", token.at)
            self._input.take()
        if command := self._commands.get(text):
            command(token)
        elif self._expander.in_package:
            return
        elif token.text in OPENERS:
            self._display(token)
        elif text in INLINE:
            self._inline(self._gatherer.inline(token), token)
        elif text.startswith((r"\begin{", r"\end{")):
            edge, _, name = text[:-1].partition("{")
            self._begin(name, token) if edge == r"\begin" else self._end(name, token)
        elif text == "}":
            while self._closing and self._closing[-1][0] >= self._expander.table.depth:
                self._closing.pop()[1](token)
        elif text in ("&", "\\\\") and not set(known.TABLES).isdisjoint(self._environments):
            self._parts.divide("item", token.at)
        elif text in known.CHARACTERS or not (is_command(text) or text == "{"):
            self._words(Token(known.CHARACTERS.get(text, text), token.at))

    @property
    def _in_prose(self) -> bool:
        is_drawing = not set(known.PICTURES).isdisjoint(self._environments)
        return not (self._in_preamble or self._expander.in_package or is_drawing)

    def _words(self, token: Token) -> None:
        if self._in_prose:
            self._parts.words(*token)

    def _inline(self, formula: GatheredFormula, opener: Token) -> None:
        if self._in_prose:
            self._parts.inline(formula, opener.at)

    def _ensure_math(self, use: Token) -> None:
        self._input.push([Token(r"\(", use.at), *self._input.argument(), Token(r"\)", use.at)])

    def _display(self, opener: Token) -> None:
        table = self._expander.table
        depth = table.depth - opener.text.startswith(r"\begin")
        table.open()
        formula = self._gatherer.display(opener)
        while table.depth > depth:
            table.close()
        self._directives(formula.end)
        last = _CLOSER.match(self._parts.source.text, formula.end)
        self._parts.display(formula, opener.at, last.end() if last else formula.end)

    def _arguments(self, count: int) -> list[str]:
        self._input.skip("*")
        while self._input.option() is not None:
            pass
        return [concatenated(self._input.argument()) for _ in range(count)]

    def _reference(self, use: Token) -> None:
        self._arguments(1)
        self._words(Token("(…)", use.at))

    def _verb(self, use: Token) -> None:
        for _ in range(1 + (use.text == r"\mintinline")):  # its language comes first
            self._input.raw(_VERB)
        self._words(Token(" ", use.at))

    def _after_argument(self, action: Callable[[Token], None]) -> None:
        self._arguments(0)
        if self._input.skip("{"):
            self._closing.append((self._expander.table.depth, action))
            self._expander.table.open()

    def _heading(self, use: Token) -> None:
        self._parts.divide("section", use.at)
        self._after_argument(lambda brace: self._parts.divide("paragraph", brace.at))

    def _footnote(self, _: Token) -> None:
        mark = self._parts.mark()
        self._after_argument(lambda _: self._parts.set_aside(mark))

    # Environments

    def _begin(self, name: str, use: Token) -> None:
        if name in self._verbatim or self._expander.is_verbatim(name):
            self._skip_verbatim(name, use)
        elif name == "document":
            self._documents += 1
            self._in_preamble = False
            self._input.push([Token(token.text, use.at) for token in self._at_beginning])
            self._at_beginning = []
        elif name in known.SLIDES:
            self._input.raw(_SLIDES)
            self._heading(use)
        elif name in known.TABLES or name in known.PICTURES:
            self._environments.append(name)
            self._parts.divide("item", use.at)
        elif name in self._blocks:
            self._parts.divide("paragraph", use.at)

    def _end(self, name: str, use: Token) -> None:
        if use.text == END:
            self._documents -= 1
            self._ended = self._documents <= 0
            self._input.place = self._input.stop
        elif name in self._environments[-1:]:
            self._environments.pop()
            self._parts.divide("paragraph", use.at)
        elif name in self._blocks or name in known.SLIDES:
            self._parts.divide("paragraph", use.at)

    def _defer(self, _: Token) -> None:
        (self._input.push if self._expander.in_package else self._at_beginning.extend)(self._input.argument())

    def _skip_verbatim(self, name: str, use: Token) -> None:
        self._expander.table.close()
        if self._input.waiting:  # inside a macro's argument
            self._input.until(r"\end", *(token.text for token in lexed(f"{{{name}}}")))
        elif not self._input.raw(re.compile(rf".*?\\end\s*\{{{re.escape(name)}\*?\}}", re.S)):
            self._input.place = self._input.stop
            self._parts.unseen(f"{use.text} is never closed, so the rest of the file was not read.", use.at)

    # Other files

    def _file_name(self) -> str:
        self._arguments(0)
        if self._input.skip("{"):
            return concatenated(self._expander.expanded(self._input.until("}"))).strip('"')
        self._input.push([self._input.take()])
        letters = []
        while (token := self._expander.expanded_token()) and token.text != " ":
            if is_command(token.text) or token.text == "}":
                self._input.push([token])
                break
            letters.append(token)
        return concatenated(letters).strip('"')

    def _find(self, name: str) -> Path | None:
        return self._files.find([f"{name}.tex", name, f"{name.removesuffix('.tex')}.Rnw"])

    def _include(self, name: str, use: Token) -> None:
        if path := self._find(name):
            self.read_file(path)
        elif name.removesuffix(".tex") not in known.DISTRIBUTED and not self._expander.in_package:
            self._parts.missing(name, use.at)

    def _inserted_text(self) -> str:
        name = self._file_name()
        if not (path := self._find(name)):
            raise Unreadable(f"{name} was not found.", ())
        with self._files.opened(path) as source:
            return source.text

    def _import(self, use: Token) -> None:
        folders = self._files.folders
        folders.append(folders[-1 if use.text.startswith(r"\sub") else 0] / self._file_name())
        self._include(self._file_name(), use)
        folders.pop()

    def _if_file_exists(self, use: Token) -> None:
        name, yes, no = self._file_name(), self._input.argument(), self._input.argument()
        if use.text == r"\InputIfFileExists":
            yes += [Token(text, use.at) for text in (r"\input", "{", *name, "}")]
        self._input.push(yes if self._find(name) else no)

    def _load(self, use: Token) -> None:
        self._in_preamble |= use.text == r"\documentclass"
        for name in filter(None, map(str.strip, self._file_name().split(","))):
            path = self._files.find([name + known.PACKAGES[use.text]])
            if use.text == r"\documentclass" and name == "subfiles" and not self._documents:
                self._read_main_preamble(use)
            elif path and path not in self._packages:
                self._packages.add(path)
                with self._files.opened(path) as source:
                    self.read_definitions(source)
            elif not path and "/" in name and not self._expander.in_package:
                self._parts.missing(name + known.PACKAGES[use.text], use.at)

    def _read_main_preamble(self, use: Token) -> None:
        """A subfile that is checked alone takes its macros from the main file that it names."""
        named = re.compile(r"\\documentclass\s*\[([^]]*)\]").match(self._parts.source.text, use.at)
        if not named or not (path := self._find(named[1].strip())):
            self._parts.missing(named[1] if named else "The main file", use.at)
            return
        self._files.folders.insert(0, path.parent)
        with self._files.opened(path) as source:
            beginning = re.search(r"^[^%\n]*?(\\begin\s*\{document\})", source.text, re.M)
            self.read(source, 0, beginning.start(1) if beginning else None)

    def _end_input(self, _: Token) -> None:
        """TeX still reads the rest of the line."""
        if not self._expander.conditionals.in_doubt:
            end = self._input.text.find("\n", self._input.place, self._input.stop)
            self._input.stop = self._input.stop if end < 0 else end


def children(options: str) -> list[str]:
    """The documents that a chunk's options include."""
    found = CHILD.search(options)
    return re.findall(r"""[^\s"',]+""", found[1]) if found else []


def _without_chunks(source: Source) -> Source:
    def blanked(chunk: re.Match[str]) -> str:
        included = "".join(rf"\input{{{name}}}" for name in children(chunk[1]))
        return included + re.sub(r"(?m)^(?=[\s\S]).*", "%", chunk[0])

    return Source(source.name, _CHUNK.sub(blanked, source.text))
