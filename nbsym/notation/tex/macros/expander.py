"""Carrying out definitions, macros, groups and conditionals, and passing on every other token."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import pairwise

from nbsym.errors import InputError
from nbsym.notation.limits import MAX_LENGTH, MAX_NESTING
from nbsym.notation.tex.macros.conditionals import CHOICES, UNDECIDED, Conditionals, chosen_branch
from nbsym.notation.tex.macros.definitions import PROGRAMMED, READERS, primitive_definition, template
from nbsym.notation.tex.macros.input import Input, concatenated, is_command, lexed, texts
from nbsym.notation.tex.macros.table import Macro, MacroTable, Parameter
from nbsym.notation.tex.tokens import FONTS, Token, Tokens, Unreadable, commands

MAX_EXPANDED = 2 * MAX_LENGTH  # tokens from one use of a macro
MAX_EXPANDED_IN_ALL = 2_000_000

_PROGRAMMING = frozenset(
    commands(
        r"\the \number \romannumeral \numexpr \advance \multiply \divide \loop \futurelet \afterassignment "
        r"\aftergroup \catcode \string \meaning \detokenize \scantokens \setbox \toks \write \read \foreach "
        r"\whiledo \value \arabic"
    )
)
_VERBATIM = commands(r"\verbatim \Verbatim \comment \lstlisting \minted \alltt")
_PREFIXES = commands(r"\long \outer \protected")
_ALIASES = {r"\bgroup": "{", r"\egroup": "}"}
# Commands of LaTeX and its common packages that are themselves macros: their number of arguments, and body.
_LIBRARY = {
    "csdef": (1, r"\expandafter\def\csname#1\endcsname"),
    "csgdef": (1, r"\expandafter\gdef\csname#1\endcsname"),
    "@namedef": (1, r"\expandafter\def\csname#1\endcsname"),
    "csuse @nameuse": (1, r"\csname#1\endcsname"),
    "newboolean newbool newtoggle": (1, r"\expandafter\newif\csname if#1\endcsname"),
    "setboolean setbool settoggle": (2, r"\csname#1#2\endcsname"),
    "booltrue toggletrue": (1, r"\csname#1true\endcsname"),
    "boolfalse togglefalse": (1, r"\csname#1false\endcsname"),
    "NewCommandCopy RenewCommandCopy DeclareCommandCopy LetLtxMacro": (2, r"\let#1#2"),
    "@firstofone": (1, "#1"),
    "@firstoftwo texorpdfstring": (2, "#1"),
    "@secondoftwo": (2, "#2"),
    "@gobble": (1, ""),
    "mathchoice": (4, "#1"),
    "@ifstar": (2, r"\@ifnextchar*{\@firstoftwo{#1}}{#2}"),
}


class Runaway(Unreadable):
    """An expansion that would not end."""


class Expander:
    """The caller sees `landmarks` even inside TeX programming, and `fixed` commands even if it redefines them."""

    def __init__(self, landmarks: Collection[str] = (), fixed: Collection[str] = ()) -> None:
        self.input, self.table = Input(), MacroTable()
        self.in_math = self.in_package = False
        self.conditionals = Conditionals(self)
        self._landmarks, self._fixed = frozenset(landmarks), frozenset(fixed)
        self._everywhere = self._after_command = False
        self._spent = self._spent_in_all = self._depth = 0
        self._arguments: list[bool] = []  # for each open brace, whether it follows an unknown command
        self._expandable: dict[str, Callable[[Token], object]] = {
            r"\expandafter": self._expand_after,
            r"\csname": lambda use: self._push([Token(self.command_name(), use.at)]),
            r"\unless": self._unless,
            r"\else": lambda _: self.conditionals.divide(),
            r"\or": lambda _: self.conditionals.divide(),
            r"\fi": lambda _: self.conditionals.end(),
            r"\@ifnextchar": self._if_next,
            **dict.fromkeys(CHOICES, lambda use: self._push(chosen_branch(self, use))),
        }
        self._commands: dict[str, Callable[[Token], Token | None]] = {
            **dict.fromkeys(READERS, self._learn),
            **dict.fromkeys(commands(r"\def \gdef \edef \xdef"), self._def),
            **dict.fromkeys(_PREFIXES, lambda _: None),
            r"\global": lambda _: setattr(self, "_everywhere", True),
            r"\let": self._let,
            r"\begingroup": lambda _: self.table.open(),
            r"\endgroup": lambda _: self.table.close(),
            r"\begin": partial(self._environment, "\\"),
            r"\end": partial(self._environment, r"\end"),
        }
        for names, (count, body) in _LIBRARY.items():
            for name in names.split():
                self.table.set(rf"\{name}", template(body, *[Parameter("plain")] * count))
        for name, original in _ALIASES.items():
            self.table.set(name, Macro(original=original))

    @contextmanager
    def reading(self, source: Input) -> Iterator[None]:
        outer, self.input = self.input, source
        try:
            yield
        finally:
            self.input = outer

    def next(self) -> Token | None:
        r"""The next token that is left to the caller. \begin{name} is one token, and loses any star."""
        while token := self.expanded_token():
            if command := self._commands.get(token.text):
                self._after_command = False
                if (token := command(token)) is None:
                    continue
            self._group(token.text)
            if self.in_math and self._is_programming(token.text):
                raise Unreadable(
                    "This TeX programming is not interpreted. Write the formula without it.", [token]
                )
            return token
        return None

    def plain(self) -> Token | None:
        """A whole run of text that needs no expanding, if one comes next."""
        match = self.input.plain()
        if match and (text := match[0].strip()) and not (text[0] in "<[*" and text[-1] in ">]*"):
            self._after_command = False
        return match and Token(match[0], match.start())

    def _group(self, text: str) -> None:
        if text == "{":
            self._arguments.append(self._after_command)
            self.table.open(sure=self.in_math or not self._after_command)
            self._after_command = False
        elif text == "}":
            self._after_command = bool(self._arguments) and self._arguments.pop()
            self.table.close()
        elif text != " ":
            self._after_command = text[1:2].isalpha() or text[1:2] == "@"
            self._after_command &= text not in FONTS and text not in self._fixed and text[-1] != "}"

    # Expansion

    def expanded_token(self, *, defining: bool = False) -> Token | None:
        while True:
            if not self.input.waiting:
                self._spent = 0
            token = self.input.next()
            if token is None or not is_command(token.text):
                return token
            if token.text == r"\noexpand":
                return self.input.take()
            if defining and (macro := self.table.meanings.get(token.text)) and macro.robust:
                return token
            if kept := self._expand(token):
                return kept

    def _expand(self, token: Token) -> Token | None:
        """Expand the token once, or return what it stands for if it cannot be expanded."""
        macro = self.table.meanings.get(token.text)
        if macro and macro.doubt and macro.original in (r"\iftrue", r"\iffalse"):
            macro = Macro(original=UNDECIDED)
        if macro and macro.from_package and _is_layout(token.text, macro):
            return token
        if macro and macro.doubt and self.in_math:
            raise Unreadable(rf"This macro {macro.doubt}. Define it once, with \newcommand.", [token])
        if macro and not macro.original:
            if self._is_passed_over(token.text, macro):
                return token
            self._push(macro.applied(token, self.input, MAX_EXPANDED), token)
            return None
        token = Token(macro.original, token.at) if macro else token
        if self.conditionals.starts(token.text):
            with self._nested(token):
                self.conditionals.start(token)
        elif action := self._expandable.get(token.text):
            with self._nested(token):
                action(token)
        else:
            return token
        return None

    def _is_programming(self, name: str) -> bool:
        is_internal = "@" in name and len(name) > 2 and name not in self._expandable
        return (is_internal or name in _PROGRAMMING) and name not in self.table.meanings

    def _is_passed_over(self, name: str, macro: Macro) -> bool:
        """Programs, such as a class's title page, are not run: their arguments stay in sight as text."""
        if self.in_math and not macro.from_package and name not in self._fixed:
            return False
        reached = self.table.reached(name)
        if not any(map(self._is_programming, reached)):
            return False
        if name in self._fixed:
            return True
        if reached & self._landmarks and not self.in_package:
            return False
        for definer, target in pairwise(text for text in macro.body if text not in "{* "):
            known = self.table.meanings.get(target)
            if definer in self._commands and known and not known.from_package:
                self.table.set(target, replace(known, doubt=PROGRAMMED))
        return True

    def _push(self, tokens: Tokens, use: Token | None = None) -> None:
        self._spent += len(tokens) + 1
        self.spend(len(tokens) + 1)
        if self._spent > MAX_EXPANDED:
            self._spent = 0
            self.input.waiting.clear()
            raise Runaway(
                f"A macro may grow to {MAX_EXPANDED:,} tokens. Does this one use itself?",
                [use] if use else (),
            )
        self.input.push(tokens)

    def spend(self, tokens: int) -> None:
        self._spent_in_all += tokens
        if self._spent_in_all > MAX_EXPANDED_IN_ALL:
            raise InputError(
                f"The macros grow past the limit of {MAX_EXPANDED_IN_ALL:,} tokens in all. Does one use itself?"
            )

    @contextmanager
    def _nested(self, use: Token) -> Iterator[None]:
        if self._depth >= MAX_NESTING:
            self.input.waiting.clear()
            raise Unreadable(f"Macros may nest {MAX_NESTING} deep. Does this one use itself?", [use])
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def expanded(self, tokens: Tokens) -> list[Token]:
        r"""As \edef expands them."""
        source, end = Input(), Token("$", 0)  # while it waits, what is spent adds up
        source.push([*tokens, end])
        result: list[Token] = []
        with self.reading(source):
            while (token := self.expanded_token(defining=True)) and token is not end:
                result += source.argument() if token.text == r"\unexpanded" else [token]
        return result

    def command_name(self) -> str:
        r"""The name that is spelt up to \endcsname."""
        self.input.push([self.input.take()])
        letters = []
        while (token := self.expanded_token()) and token.text != r"\endcsname":
            if is_command(token.text):
                self.input.until(r"\endcsname")
                return r"\csname@unknown"
            letters.append(token.text)
        return "\\" + "".join(letters)

    def _expand_after(self, _: Token) -> None:
        first, second = self.input.take(), self.input.take()
        kept = self._expand(second) if is_command(second.text) else second
        self.input.push([first, second] if kept else [first])

    def _unless(self, use: Token) -> None:
        name = self.input.take().text
        if macro := self.table.meanings.get(name):
            name = UNDECIDED if macro.doubt else macro.original
        self.conditionals.start(Token(name, use.at), negated=True)

    def _if_next(self, use: Token) -> None:
        wanted, yes, no = self.input.take(), self.input.argument(), self.input.argument()
        is_next = self.input.skip(wanted.text)
        self._push([*yes, wanted] if is_next else no, use)

    # Definitions

    def _define(self, name: str, macro: Macro) -> None:
        macro = replace(macro, from_package=self.in_package)
        if self.conditionals.in_doubt:
            why = "depends on a conditional that cannot be decided"
            self.table.perhaps(name, macro, why, everywhere=self._everywhere)
        else:
            self.table.set(name, macro, everywhere=self._everywhere)

    def _learn(self, use: Token) -> None:
        is_default = use.text.lower().startswith(r"\provide")
        for name, macro in READERS[use.text](self.input).items():
            if name.startswith("\\") and not (is_default and name in self.table.meanings):
                self._define(name, macro)
        self._everywhere = False

    def _def(self, use: Token) -> None:
        name, parameters, body = primitive_definition(self.input)
        self._everywhere |= use.text in (r"\gdef", r"\xdef")
        try:
            macro = Macro(
                texts(self.expanded(body) if use.text in (r"\edef", r"\xdef") else body), parameters
            )
        except Unreadable:
            macro = Macro(doubt=PROGRAMMED)
        self._define(name, macro)
        self._everywhere = False

    def _let(self, _: Token) -> None:
        name = self.input.take().text
        self.input.skip("=")
        original = self.input.take().text
        self._define(name, self.table.meanings.get(original) or Macro(original=original))
        self._everywhere = False

    def is_verbatim(self, environment: str) -> bool:
        """Whether the author's environment is built on one that reads its contents as they stand."""
        return not self.table.reached(rf"\{environment}").isdisjoint(_VERBATIM)

    def _environment(self, prefix: str, use: Token) -> Token | None:
        r"""As in LaTeX, \begin{name} opens a group and calls \name; \end{name} calls \endname and closes it."""
        name = concatenated(self.expanded(self.input.argument()))
        opener = self.table.meanings.get(rf"\{name}")
        is_own = opener and not (opener.from_package and self._is_passed_over(rf"\{name}", opener))
        is_own = is_own and rf"\{name.rstrip('*')}" not in self._fixed and not self.is_verbatim(name)
        if use.text == r"\begin" and name != "document":
            self.table.open()
        closing = lexed(r"\endgroup", use.at) if use.text == r"\end" and name != "document" else []
        if is_own:
            self._push([Token(prefix + name, use.at), *closing], use)
            return None
        if closing:
            self.table.close()
        return Token(f"{use.text}{{{name.rstrip('*')}}}", use.at)


def _is_layout(name: str, macro: Macro) -> bool:
    """Classes and packages often restyle LaTeX's own commands, which mean the same afterwards."""
    is_spacing = name[1:] in ("\\", " ", ",", ";", ":", "!")
    return is_spacing or name in FONTS or bool(macro.doubt)


def expanded_formula(text: str) -> list[Token]:
    """The tokens of one formula that may define its own macros."""
    expander = Expander()
    expander.in_math = True
    with expander.reading(Input(text)):
        return list(iter(expander.next, None))
