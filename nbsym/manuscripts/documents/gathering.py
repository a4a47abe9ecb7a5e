"""Gathering the tokens of one formula, up to its closing delimiter."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from nbsym.manuscripts.documents.commands import DISPLAYS, INPUTS, NUMBERING, OVERLAYS, REPLACING_OVERLAYS
from nbsym.notation.limits import MAX_LENGTH
from nbsym.notation.tex.macros.expander import Expander
from nbsym.notation.tex.macros.input import Input, concatenated, lexed
from nbsym.notation.tex.tokens import PARAGRAPH, Token, Unreadable, solid, spelt

# Each opening delimiter, with its environment. The bare \equation is what \begin{equation} calls.
OPENERS = {r"\[": "displaymath", "$$": "displaymath"} | {
    opener: name for name in DISPLAYS for opener in (rf"\begin{{{name}}}", rf"\{name}")
}
CLOSERS = {r"\]": "displaymath", "$$": "displaymath"} | {
    closer: name for name in DISPLAYS for closer in (rf"\end{{{name}}}", rf"\end{name}")
}
INLINE = {"$": "$", r"\(": r"\)", r"\begin{math}": r"\end{math}"}
END = r"\end{document}"
_ALWAYS_OUTSIDE = {END, r"\section", r"\subsection", r"\chapter", r"\item", r"\end{frame}"}
_NESTING = {"split", "dmath", "dseries"}  # these may stand inside another display
_WITH_OPTIONS = {"empheq", "IEEEeqnarray", "dmath", "dseries", "dgroup", "darray"}
_LABEL = re.compile(r"\\label ?\{([^{}]*)\}")


@dataclass
class GatheredFormula:
    environment: str = "displaymath"
    tokens: list[Token] = field(default_factory=list)
    fault: str = ""
    end: int = 0  # the place of its last token

    @property
    def is_blank(self) -> bool:
        return not self.fault and not solid(self.tokens)

    @property
    def label(self) -> str | None:
        found = _LABEL.search(spelt(self.tokens))
        return found[1] if found else None


class Gatherer:
    """`text_of` gives the text of a file that a formula inputs."""

    def __init__(self, expander: Expander, text_of: Callable[[], str]) -> None:
        self._expander, self._text_of = expander, text_of

    def inline(self, opener: Token) -> GatheredFormula:
        formula, depth = GatheredFormula(), 0
        while token := self._next(formula):
            if token.text == INLINE[opener.text] and depth <= 0:
                return formula
            if token.text in (PARAGRAPH, *_ALWAYS_OUTSIDE) or _starts_display(token):
                self._put_back(token)
                break
            depth += (token.text == "{") - (token.text == "}")
            formula.tokens.append(token)
        formula.fault = f"{opener.text} is never closed."
        return formula

    def display(self, opener: Token) -> GatheredFormula:
        formula, depth = GatheredFormula(OPENERS[opener.text], end=opener.at), 0
        environment = formula.environment
        self._layout(formula)
        while token := self._next(formula):
            if token.text == "$" and depth <= 0 and self._expander.input.peek() == "$":
                token = Token("$$", self._expander.input.take().at)
            is_nested = CLOSERS.get(token.text) in _NESTING - {environment}
            if token.text in CLOSERS and not is_nested:
                formula.end = max(formula.end, token.at)
                return formula
            is_over = token.text == PARAGRAPH and opener.text == "$$"
            if is_over or token.text in _ALWAYS_OUTSIDE or _starts_display(token):
                self._put_back(token)
                break
            depth += (token.text == "{") - (token.text == "}")
            self._keep(formula, token)
        closer = {r"\[": r"\]", "$$": "$$"}.get(opener.text, rf"\end{{{environment}}}")
        formula.fault = formula.fault or f"{opener.text} is never closed by {closer}."
        return formula

    def whole(self) -> GatheredFormula:
        """All the input, which Markdown or Word has marked as a formula. It may be one environment."""
        formula = GatheredFormula()
        while token := self._next(formula):
            if _starts_display(token) and not concatenated(formula.tokens):
                formula.environment = OPENERS[token.text]
                self._layout(formula)
            elif token.text in CLOSERS and CLOSERS[token.text] not in _NESTING:
                formula.tokens.append(Token(" ", token.at))
            else:
                self._keep(formula, Token("\\\\", token.at) if _starts_display(token) else token)
        return formula

    def _layout(self, formula: GatheredFormula) -> None:
        """Take the environment's own arguments."""
        source, name = self._expander.input, formula.environment
        try:
            if name in _WITH_OPTIONS:
                source.option()
            arguments = [source.argument() for _ in range(DISPLAYS[name])]
        except Unreadable as error:
            formula.fault = str(error)
            return
        if name == "empheq":
            formula.environment = concatenated(arguments[0]).partition("=")[0].rstrip("*")
        elif name.endswith("numcases"):
            formula.fault = r"Write numcases as \begin{cases} inside an equation."

    def _keep(self, formula: GatheredFormula, token: Token) -> None:
        formula.end = max(formula.end, token.at)
        if len(formula.tokens) < MAX_LENGTH:
            formula.tokens.append(token)
        else:
            formula.fault = f"The display is longer than {MAX_LENGTH:,} characters."

    def _put_back(self, token: Token) -> None:
        if token.text.startswith(r"\begin{"):
            self._expander.table.close()
        self._expander.input.push(lexed(token.text, token.at))

    def _next(self, formula: GatheredFormula) -> Token | None:
        expander = self._expander
        expander.in_math = True
        try:
            while True:
                try:
                    token = expander.next()
                    if token and token.text in INPUTS:
                        tokens = lexed(self._text_of(), token.at)
                        expander.spend(len(tokens))
                        expander.input.push(tokens)
                    elif token and token.text in NUMBERING:
                        expander.input.skip("*")
                        number, *_ = [expander.input.argument() for _ in range(NUMBERING[token.text])]
                        if token.text == r"\tag" and "=" in spelt(number):  # a condition, such as k = 2
                            expander.input.push([Token("{", token.at), *number, Token("}", token.at)])
                            return token
                    elif token and token.text in _WITH_SLIDES:
                        _overlay(token, expander.input)
                    else:
                        return token
                except Unreadable as error:
                    expander.spend(len(expander.input.waiting))
                    formula.fault = formula.fault or str(error)
        finally:
            expander.in_math = False


_WITH_SLIDES = frozenset(OVERLAYS + REPLACING_OVERLAYS)


def _starts_display(token: Token) -> bool:
    return token.text in OPENERS and OPENERS[token.text] not in _NESTING


def _overlay(use: Token, source: Input) -> None:
    """Read a formula as it stands once all of it is uncovered."""
    slides = concatenated(source.option("<", ">") or ()) if use.text != r"\pause" else ""
    if use.text in REPLACING_OVERLAYS and not (use.text == r"\only" and slides.endswith("-")):
        raise Unreadable(
            r"The formula differs from slide to slide. Use \uncover, or one display for each.", [use]
        )
    if use.text != r"\pause" and source.skip("{"):
        source.push(source.until("}"))
