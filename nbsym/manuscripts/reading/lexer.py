"""The lexemes that a manuscript has beyond those of a single formula."""

import re
from functools import reduce
from typing import TYPE_CHECKING

from sympy import Basic, Function, Symbol

from nbsym.errors import InputError
from nbsym.manuscripts.reading.constructs import AND_SO_ON, Construct, Derivative, Slope
from nbsym.manuscripts.reading.environments import CASES, MATRICES, environment_value
from nbsym.manuscripts.reading.habits import mentions, without_fonts
from nbsym.manuscripts.reading.operators import (
    estimated_probability,
    indicator_value,
    norm_value,
    operator_value,
)
from nbsym.manuscripts.reading.trees import is_lone
from nbsym.notation import nodes
from nbsym.notation.tex import words
from nbsym.notation.tex.lexer import Lexer
from nbsym.notation.tex.marks import BARS, content, unpunctuated
from nbsym.notation.tex.tokens import Cursor, Tokens, Unreadable, solid, spelt, split

if TYPE_CHECKING:
    from nbsym.manuscripts.reading.reader import Reader

DERIVATIVE = "derivative"
_BUILT_IN = {"log": "log", "ln": "log", "exp": "exp", "max": "Max", "min": "Min"}
_OPAQUE = (r"\sin", r"\cos", r"\tan", r"\arcsin", r"\arctan", r"\tanh")
_DIFFERENTIAL = re.compile(r"(d|\\partial|\\(?:mathrm|text|operatorname)\{d\})(?:\^\{?(\d)\}?)?")
_ADVICE = {
    r"\int": "Integrals are not checked.",
    r"\lim": "Limits are not checked.",
    r"\infty": "Infinite values are not checked.",
    r"\pm": "Write the two signs as two equations.",
}


class ManuscriptLexer(Lexer):
    def __init__(self, reader: "Reader") -> None:
        super().__init__(reader.names)
        self.reader, self.names = reader, reader.names

    def take(self, text: str, cursor: Cursor, source: Tokens, upright: bool) -> None:
        last = self.lexemes[-1] if self.lexemes else None
        if text == "!" == cursor.peek():
            raise Unreadable("Double factorials are not checked.", source)
        if text in _ADVICE:
            raise Unreadable(
                rf"{_ADVICE[text]} Put % nbsym: skip before the display to pass over it.", source
            )
        if text in (r"\Pr", r"\P", *_OPAQUE):
            self.name(text[1:], cursor, source)
        elif text in (r"\%", "!") and last and last.kind in ("NUMBER", "NAME"):
            value = last.value / 100 if text != "!" else Function("factorial")(last.value)
            self.lexemes[-1] = last._replace(value=value)
        elif text == r"\Sigma" and "=" in spelt(cursor.here(0)[:5]) and cursor.peek() == "_":
            super().take(r"\sum", cursor, source, upright)
        elif (value := cursor.trying(self._construct, text)) is not None:
            self.emit("NAME", value, source)
        else:
            super().take(text, cursor, source, upright)

    def _construct(self, cursor: Cursor, text: str) -> Basic | None:
        """The value that a token other than a name opens, if it opens one."""
        reader = self.reader
        if text == "1":
            return (
                indicator_value(cursor, reader, needs_relation=True)
                if cursor.peek() in ("[", r"\{", "_")
                else None
            )
        if text in (r"\binom", r"\dbinom", r"\tbinom"):
            return Function("binomial")(reader.value(cursor.argument()), reader.value(cursor.argument()))
        if text == r"\log" and cursor.skip("_"):
            base, inside = reader.value(cursor.script()), cursor.bracketed("(", "[")
            value = reader.value(cursor.argument() if inside is None else inside)
            return nodes.divide(nodes.call("log", [value]), nodes.call("log", [base]))
        if text == r"\hat":
            return estimated_probability(cursor, reader)
        if text in ("|", r"\|"):
            return norm_value(cursor, reader, text)
        return environment_value(cursor, reader, text) if text in CASES or text in MATRICES else None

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
        if not is_lone(variable):
            raise Unreadable("Differentiate by one symbol at a time.", source)
        if solid(top[1]):
            self.emit("NAME", reduce(Derivative, [variable] * top[0], self.reader.value(top[1])), source)
        else:
            self.emit("BIG", (DERIVATIVE, variable, top[0]), source)

    def name(self, word: str, cursor: Cursor, source: Tokens, *, verbatim: bool = False) -> None:
        start = cursor.place
        if word in _BUILT_IN and cursor.peek() != "_":
            self.emit("FUNCTION", _BUILT_IN[word], source)
            return
        if word in ("lim", "arg", "argmax", "argmin"):
            raise Unreadable("Limits and optima are not checked.", source)
        if word in words.INDICATOR and (value := cursor.trying(indicator_value, self.reader, word == "I")):
            self.emit("NAME", value, source)
            return
        value, exponents = cursor.trying(operator_value, self.reader, word), list[Tokens]()
        if value is None:
            value, exponents = self._symbol(word, cursor)
        if isinstance(value, Construct) or value.is_Function:
            head = r"\Pr" if word == "Pr" else self.names.spellings.get(word, word.partition("_")[0])
            self.reader.sources.setdefault(
                value, head.partition("_")[0] + spelt(cursor.tokens[start : cursor.place])
            )
        if word == "e" and exponents and isinstance(value, Symbol) and value.name.rstrip("_") == "e":
            value, exponents = nodes.call("exp", [self.reader.value(exponents[0])]), exponents[1:]
        self.raised(value, exponents, source)

    def _symbol(self, word: str, cursor: Cursor) -> tuple[Basic, list[Tokens]]:
        below, above, exponents = self.scripts_of(word, cursor)
        primes = len(above) // len("prime") if not above.replace("prime", "") else 0
        start, inside = cursor.place, cursor.bracketed("(")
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
            value = Slope(value)
        return value, []

    def _call_argument(self, tokens: Tokens) -> Basic:
        """Between its own brackets, even a sign or a macro that is defined nowhere is some one thing."""
        if content(tokens) == [r"\dots"]:
            return AND_SO_ON
        try:
            return self.reader.value(tokens)
        except Unreadable:
            if not re.fullmatch(r"\\(?!dots|cdot|infty)[a-zA-Z]+|[+-]", spelt(tokens)):
                raise
            return Symbol(spelt(tokens))

    def argument(self, tokens: Tokens, source: Tokens) -> None:
        super().argument(unpunctuated(tokens), source)

    def _is_call(self, word: str, below: Tokens | None, inside: Tokens) -> bool:
        """Whether brackets after a symbol hold its argument rather than a factor."""
        key, habits = (word.partition("_")[0], below is not None), self.names.habits
        found = list(mentions(without_fonts(inside)))
        if split(inside, [",", ";"])[1] or len(split(inside, BARS)[1]) == 1:
            return True
        operators = split(solid(inside)[1:], ["+", "-", "/", r"\cdot", "*"])[1]
        is_single = not operators and not {r"\frac", r"\sum"} & set(content(inside))
        if is_single and (len(found) < 2 or found[0].argument):
            return not (found and found[0].word == word and len(found) == 1)
        is_named = key[0] in words.FUNCTION_LETTERS or key[0] in words.FUNCTIONS or f"\\{word}" in _OPAQUE
        is_word = len(word) > 2 and word.isalpha() and word not in self.names.vocabulary.names
        if key in habits.functions or is_named:
            return key not in habits.values or (key in habits.functions and not self.reader.shows_bare(key))
        return is_word and key not in habits.values and not self.names.is_plain_word(word)


def _after_differential(tokens: Tokens) -> tuple[int, Tokens] | None:
    r"""The order of the d or \partial that opens the tokens, and what follows it."""
    tokens = solid(tokens)
    for stop in range(min(len(tokens), 8), 0, -1):
        found = _DIFFERENTIAL.fullmatch(spelt(tokens[:stop]))
        if found and [token.text for token in tokens[stop : stop + 1]] not in (["}"], ["_"], ["+"], ["-"]):
            return int(found[2] or 1), tokens[stop:]
    return None
