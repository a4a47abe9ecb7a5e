"""The lexemes that a manuscript has beyond those of a single formula."""

import re
from typing import TYPE_CHECKING

from sympy import Basic, Expr, Function, S, Symbol, Tuple

from nbsym.errors import InputError
from nbsym.manuscripts.reading import constructs as made
from nbsym.manuscripts.reading.events import BARS
from nbsym.manuscripts.reading.habits import mentions, without_fonts
from nbsym.notation import nodes
from nbsym.notation.tex import words
from nbsym.notation.tex.lexer import Lexer, scripts
from nbsym.notation.tex.rows import PUNCTUATION, content, rows
from nbsym.notation.tex.tidying import GAP, RELATIONS
from nbsym.notation.tex.tokens import (
    FONTS,
    TEXT_FONTS,
    Cursor,
    Token,
    Tokens,
    Unreadable,
    closing,
    solid,
    spelt,
    split,
)

if TYPE_CHECKING:
    from nbsym.manuscripts.reading.reader import Reader

DERIVATIVE = "derivative"
_BUILT_IN = {"log": "log", "ln": "log", "exp": "exp", "max": "Max", "min": "Min"}
_OPAQUE = (r"\sin", r"\cos", r"\tan", r"\arcsin", r"\arctan", r"\tanh")
_MATRICES = {rf"\begin{{{name}}}" for name in ("matrix", "pmatrix", "bmatrix", "smallmatrix", "array")}
_CASES = (r"\begin{cases}", r"\begin{dcases}")
_BRACKETS = ("(", "[", r"\{")
_DIFFERENTIAL = re.compile(r"(d|\\partial|\\(?:mathrm|text|operatorname)\{d\})(?:\^\{?(\d)\}?)?")
_ONE_EVENT = re.compile(r"(?:\\bar ?)?\{?([A-Z])\}?")
_ADVICE = {
    r"\int": "Integrals are not checked.",
    r"\lim": "Limits are not checked.",
    r"\infty": "Infinite values are not checked.",
    r"\pm": "Write the two signs as two equations.",
}


class ManuscriptLexer(Lexer):
    def __init__(self, reader: "Reader") -> None:
        super().__init__()
        self.reader, self.names = reader, reader.names

    def take(self, text: str, cursor: Cursor, source: Tokens, upright: bool) -> None:
        last = self.lexemes[-1] if self.lexemes else None
        if text in _ADVICE:
            raise Unreadable(
                rf"{_ADVICE[text]} Put % nbsym: skip before the display to pass over it.", source
            )
        if text in (r"\Pr", r"\P", *_OPAQUE):
            self.name(text[1:], cursor, source)
        elif text in (r"\%", "!") and last and last.kind in ("NUMBER", "NAME"):
            value = last.value / 100 if text != "!" else Function("factorial")(last.value)
            self.lexemes[-1] = last._replace(value=value)
        elif text == "1" and cursor.peek() in ("[", r"\{", "_") and self._indicator(cursor, source):
            pass
        elif text == r"\prod" or (
            text == r"\Sigma" and "=" in spelt(cursor.here(0)[:5]) and cursor.peek() == "_"
        ):
            limits = scripts(cursor)
            self.emit(
                "BIG", (r"\prod" if text == r"\prod" else r"\sum", limits.get("_"), limits.get("^")), source
            )
        elif text in (r"\binom", r"\dbinom", r"\tbinom"):
            self.emit(
                "NAME", Function("binomial")(*(self.reader.value(cursor.argument()) for _ in "nk")), source
            )
        elif text == r"\log" and cursor.skip("_"):
            base, inside = self.reader.value(cursor.script()), _bracketed(cursor, ("(", "["))
            value = self.reader.value(cursor.argument() if inside is None else inside)
            self.emit("NAME", made.quotient(nodes.call("log", [value]), nodes.call("log", [base])), source)
        elif text == r"\hat" and (estimate := self._estimate(cursor)):
            self.emit("NAME", estimate, source)
        elif text in ("|", r"\|") and (norm := self._norm(text, cursor)):
            self.emit("NAME", norm, source)
        elif text in _CASES or text in _MATRICES:
            body = rows(cursor.until(text.replace("begin", "end")))
            self.emit("NAME", self._cases(body) if text in _CASES else self._matrix(body, cursor), source)
        else:
            super().take(text, cursor, source, upright)

    def styled(self, inside: Tokens, cursor: Cursor, source: Tokens) -> None:
        said = spelt(inside)
        is_phrase = re.search(r"(?:[^\W\d]|#)[ #:-]+[\w#(]", said) or (len(said) > 1 and not said.isascii())
        if re.fullmatch(r"[\w\s#'’:,.()\\-]+", said) and is_phrase:
            if re.search(r"\\[a-z]| - |_", said):
                raise Unreadable("Put the words and the mathematics in separate groups.", source)
            phrase = "".join(re.findall(r"\w+", said.lower().replace("#", "n")))
            self.names.phrases.add(phrase)
            self.name(phrase, cursor, source)
        elif re.fullmatch(r"[A-Za-z]+\.", said):
            self.name(re.sub(r"\W", "", said), cursor, source)
        else:
            super().styled(inside, cursor, source)

    def fraction(self, above: Tokens, below: Tokens, source: Tokens) -> None:
        top, bottom = _after_differential(above), _after_differential(below)
        if not top or not bottom or not solid(bottom[1]) or split(bottom[1], "+-")[1]:
            super().fraction(above, below, source)
            return
        variable = self.reader.value(bottom[1])
        if top[0] > 1 and variable.is_Pow and variable.exp == top[0]:
            variable = variable.base
        if not made.is_lone(variable):
            raise Unreadable("Differentiate by one symbol at a time.", source)
        if not solid(top[1]):
            self.emit("BIG", (DERIVATIVE, variable, top[0]), source)
            return
        value = self.reader.value(top[1])
        for _ in range(top[0]):
            value = made.Derivative(value, variable)
        self.emit("NAME", value, source)

    def name(self, word: str, cursor: Cursor, source: Tokens, *, verbatim: bool = False) -> None:
        start = cursor.place
        if word in _BUILT_IN and cursor.peek() != "_":
            self.emit("FUNCTION", _BUILT_IN[word], source)
            return
        if word in ("lim", "arg", "argmax", "argmin"):
            raise Unreadable("Limits and optima are not checked.", source)
        if word in words.INDICATOR and self._indicator(cursor, source, is_sure=word != "I"):
            return
        value, exponents = self._operator(word, cursor), list[Tokens]()
        if value is None:
            value, exponents = self._symbol(word, cursor)
        if isinstance(value, made.Construct) or value.is_Function:
            head = r"\Pr" if word == "Pr" else self.names.spellings.get(word, word.partition("_")[0])
            self.reader.sources.setdefault(
                value, head.partition("_")[0] + spelt(cursor.tokens[start : cursor.place])
            )
        if word == "e" and exponents and isinstance(value, Symbol) and value.name.rstrip("_") == "e":
            value, exponents = nodes.call("exp", [self.reader.value(exponents[0])]), exponents[1:]
        self.raised(value, exponents, source)

    def _estimate(self, cursor: Cursor) -> Basic | None:
        """A hat over a whole probability makes one new symbol, unless an index runs through it."""
        start, inside = cursor.place, cursor.argument()
        value = self.reader.value(inside) if "(" in content(inside) else None
        if isinstance(value, made.Probability) and not any(
            self.names.is_index(part.name) for part in made.parts_of(value) if isinstance(part, Symbol)
        ):
            self.names.spellings.setdefault(f"hat {value}", rf"\hat{{{spelt(inside)}}}")
            return Symbol(f"hat {value}")
        cursor.place = start
        return None

    def _norm(self, bar: str, cursor: Cursor) -> Basic | None:
        r"""\|x\|_p is a function of which nothing is known but that it ignores the sign of x."""
        start, texts = cursor.place - 1, [token.text for token in cursor.tokens]
        bars = [bar] * (2 if bar == "|" else 1)
        size = len(bars)
        found = (at for at in range(start, len(texts)) if texts[at : at + size] == bars)
        if next(found, None) != start or (stop := next(found, start)) <= start + size:
            return None
        if bar == "|" and texts[stop + size : stop + size + 1] != ["_"]:
            return None
        source, cursor.place = cursor.tokens[start : stop + size], stop + size
        kind = spelt(cursor.script()) if cursor.skip("_") else ""
        if self.names.is_index(kind):
            raise Unreadable("A norm that changes with an index is not checked.", source)
        value = Function(f"{made.NORM}{kind}")(self.reader.value(source[size:-size]))
        self.reader.sources.setdefault(value, spelt(cursor.tokens[start : cursor.place]))
        return value

    def _operator(self, word: str, cursor: Cursor) -> Basic | None:
        """A probability or a moment, if one starts here."""
        start, events = cursor.place, self.reader.events
        is_value = (word, False) in self.names.habits.values
        if word in words.PROBABILITY and (probability := self._given_in_subscript(cursor)):
            return probability
        inside = _bracketed(cursor, _BRACKETS)
        if inside is None:
            return None
        if word in words.PROBABILITY or (word == "p" and self.reader.has_conditional_density):
            is_argument = len(word) == 1 and re.fullmatch(r"[a-z]|[\d.]+", spelt(inside))
            if not is_argument or self.reader.has_conditional_density:
                try:
                    event, given = events.conditional(inside)
                    return made.Probability(events.event(event), given)
                except InputError:
                    if not is_value and word != "p":
                        raise
        elif word in words.EXPECTATION and not (
            word == "E" and is_value and cursor.tokens[cursor.place - 1].text == ")"
        ):
            value, given = events.conditional(inside)
            return made.Expectation(self.reader.value(value), given)
        elif word in words.VARIANCE | words.COVARIANCE:
            pair, given = events.conditional(inside)
            values = [self.reader.value(part) for part in split(pair, [","])[0]]
            if len(values) == 1 + (word in words.COVARIANCE):
                return made.Covariance(values[0], values[-1], given)
        elif word in ("logit", "expit"):
            value = self.reader.value(inside)
            if word == "logit":
                return nodes.call("log", [made.quotient(value, made.difference(S.One, value))])
            return nodes.reciprocal(nodes.add([S.One, nodes.call("exp", [nodes.negate(value)])]))
        cursor.place = start
        return None

    def _given_in_subscript(self, cursor: Cursor) -> Basic | None:
        """P_B(A), as French and German schools write P(A | B), in a document that has P(A) or P(B)."""
        start, events = cursor.place, self.reader.events
        if cursor.skip("_"):
            given, inside = cursor.script(), _bracketed(cursor, ("(",))
            letters = [_ONE_EVENT.fullmatch(spelt(each or ())) for each in (given, inside)]
            if (
                inside
                and letters[0]
                and letters[1]
                and {letters[0][1], letters[1][1]} & self.names.habits.events
            ):
                return made.Probability(events.event(inside), events.event(given))
        cursor.place = start
        return None

    def _symbol(self, word: str, cursor: Cursor) -> tuple[Basic, list[Tokens]]:
        below, above, exponents = self.scripts_of(word, cursor)
        primes = len(above) // len("prime") if not above.replace("prime", "") else 0
        start, inside = cursor.place, _bracketed(cursor, ("(",))
        is_call = inside is not None and self._is_call(word, below, inside)
        head = self.names.named(word, below, "" if is_call and primes else above, self.reader.value)
        is_factor = self.names.vocabulary.is_parameter(head)
        if inside is None or not is_call or is_factor:
            cursor.place = start
            return head, exponents
        if exponents:
            raise InputError("Put the power after the function's argument, or write \\cdot for a product.")
        listed, marks = split(inside, [",", ";", *BARS])
        given = "".join(f"_given{place}" for place, mark in enumerate(marks) if mark.text in BARS)
        value = self.names.applied(head, [self._call_argument(argument) for argument in listed], given)
        if primes and len(listed) > 1:
            return self.names.applied(Symbol(f"{value.name}__prime"), list(value.args)), []
        for _ in range(primes):
            value = made.Slope(value)
        return value, []

    def _call_argument(self, tokens: Tokens) -> Basic:
        """Between its own brackets, even a sign or a macro that is defined nowhere is some one thing."""
        if content(tokens) == [r"\dots"]:
            return made.AND_SO_ON
        try:
            return self.reader.value(tokens)
        except Unreadable:
            if not re.fullmatch(r"\\(?!dots|cdot|infty)[a-zA-Z]+|[+-]", spelt(tokens)):
                raise
            return Symbol(spelt(tokens))

    def argument(self, tokens: Tokens, source: Tokens) -> None:
        super().argument(_unpunctuated(tokens), source)

    def words_in(self, letters: str) -> list[str]:
        return self.names.words_in(letters)

    def label_above(self, word: str, script: Tokens) -> str | None:
        return self.names.label_above(word, script)

    def _is_call(self, word: str, below: Tokens | None, inside: Tokens) -> bool:
        """Whether brackets after a symbol hold its argument rather than a factor."""
        key, habits = (word.partition("_")[0], below is not None), self.names.habits
        texts = [text for text in content(inside) if text not in FONTS]
        found = list(mentions(without_fonts(inside)))
        if split(inside, [",", ";"])[1] or len(split(inside, BARS)[1]) == 1:
            return True
        operators = split(solid(inside)[1:], ["+", "-", "/", r"\cdot", "*"])[1]
        if (
            not operators
            and r"\frac" not in texts
            and r"\sum" not in texts
            and (len(found) < 2 or found[0].argument)
        ):
            return not (found and found[0].word == word and len(found) == 1)
        is_named = key[0] in words.FUNCTION_LETTERS or key[0] in words.FUNCTIONS or f"\\{word}" in _OPAQUE
        is_word = len(word) > 2 and word.isalpha() and word not in self.names.vocabulary.names
        if key in habits.functions or is_named:
            return key not in habits.values or (key in habits.functions and not self.reader.shows_bare(key))
        return is_word and key not in habits.values and not self.names.is_plain_word(word)

    def _indicator(self, cursor: Cursor, source: Tokens, *, is_sure: bool = False) -> bool:
        start = cursor.place
        inside = cursor.script() if cursor.skip("_") else _bracketed(cursor, _BRACKETS)
        if inside is None or not (is_sure or any(token.text in RELATIONS for token in inside)):
            cursor.place = start
            return False
        self.emit("NAME", made.Indicator(self.reader.events.event(inside)), source)
        return True

    def _cases(self, body: list[list[Token]]) -> Expr:
        parts: list[Basic] = []
        for row in body:
            value, *rest = [cell for cell in split(row, ["&", GAP])[0] if content(cell)]
            if not rest:  # words alone may part a value from its condition
                cut = next(
                    (at for at, token in enumerate(value) if at and token.text in TEXT_FONTS), len(value)
                )
                value, rest = value[:cut], [value[cut:]]
            condition = _unpunctuated([token for cell in rest for token in cell])
            said = spelt(condition).lower()
            event = (
                made.SURE
                if words.OTHERWISE.search(said)
                else self.reader.events.event(_after_opener(condition))
            )
            parts += [self.reader.value(_unpunctuated(value)), event]
        return made.Cases(*parts)

    def _matrix(self, body: list[list[Token]], cursor: Cursor) -> Expr:
        entries = [[self.reader.value(cell) for cell in split(row, ["&"])[0]] for row in body]
        if len({len(row) for row in entries}) != 1:
            raise InputError("The rows of this matrix differ in length.")
        matrix, start = made.Grid(*(Tuple(*row) for row in entries)), cursor.place
        if cursor.skip("^") and self.label_above("", cursor.script()) == "T":
            return made.Transposed(matrix)
        cursor.place = start
        return matrix


def _bracketed(cursor: Cursor, openings: tuple[str, ...]) -> Tokens | None:
    """Take what the brackets that come next hold, if there are any."""
    start = cursor.place
    if cursor.peek() in openings:
        cursor.take()
        opening = cursor.place - 1
        if (stop := closing(cursor.tokens, opening)) is not None:
            cursor.place = stop + 1
            return cursor.tokens[opening + 1 : stop]
    cursor.place = start
    return None


def _after_differential(tokens: Tokens) -> tuple[int, Tokens] | None:
    r"""The order of the d or \partial that opens the tokens, and what follows it."""
    tokens = solid(tokens)
    for stop in range(min(len(tokens), 8), 0, -1):
        found = _DIFFERENTIAL.fullmatch(spelt(tokens[:stop]))
        if found and [token.text for token in tokens[stop : stop + 1]] not in (["}"], ["_"], ["+"], ["-"]):
            return int(found[2] or 1), tokens[stop:]
    return None


def _unpunctuated(tokens: Tokens) -> Tokens:
    while tokens and tokens[-1].text in (" ", *PUNCTUATION):
        tokens = tokens[:-1]
    return tokens


def _after_opener(condition: Tokens) -> Tokens:
    cursor = Cursor(condition)
    if cursor.peek() in FONTS and cursor.take() and words.CASE_OPENER.fullmatch(spelt(cursor.argument())):
        return condition[cursor.place :]
    return condition
