"""An author's own commands: learning their definitions and expanding them."""

from dataclasses import dataclass

from nbsym.notation.limits import MAX_LENGTH, MAX_NESTING
from nbsym.notation.tex.tokens import Cursor, Token, Tokens, Unreadable, solid, spelt, tokenize

_NEWCOMMAND = {r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"}
_DEF = {r"\def", r"\gdef", r"\edef", r"\xdef"}
_NEWENVIRONMENT = {r"\newenvironment", r"\renewenvironment"}
DEFINERS = {
    *_NEWCOMMAND,
    *_NEWENVIRONMENT,
    *_DEF,
    r"\DeclareMathOperator",
    r"\let",
    r"\DeclarePairedDelimiter",
}
MAX_EXPANDED = 2 * MAX_LENGTH


@dataclass(frozen=True)
class _Macro:
    body: Tokens | None  # None if the definition is beyond this reader
    arguments: int = 0
    default: Tokens | None = None  # of an optional first argument
    final: bool = False  # the body is TeX's own command, even if that is redefined later


class Macros:
    def __init__(self) -> None:
        self._known: dict[str, _Macro] = {}
        self._spent = 0

    def learn(self, definer: str, cursor: Cursor) -> None:
        """Read the definition that follows `definer`."""
        cursor.skip("*")
        name = spelt(cursor.argument())
        if definer in _NEWCOMMAND | _NEWENVIRONMENT:
            count, default = spelt(cursor.option() or ()) or "0", cursor.option()
            body = cursor.argument()
            macro = _Macro(body, int(count), default) if count in set("0123456789") else _Macro(None)
            if definer in _NEWENVIRONMENT:
                self._known[rf"\end{{{name}}}"] = _Macro(cursor.argument())
                name = rf"\begin{{{name}}}"
        elif definer in _DEF:
            pattern = spelt(solid(cursor.until("{")))
            body = cursor.until("}")
            plain = "#1#2#3#4#5#6#7#8#9".startswith(pattern)
            macro = _Macro(body, len(pattern) // 2) if plain else _Macro(None)
        elif definer == r"\let":
            cursor.skip("=")
            original = cursor.take()
            macro = self._known.get(original.text, _Macro([original], final=True))
        elif definer == r"\DeclarePairedDelimiter":
            macro = _Macro([*cursor.argument(), *tokenize("#1"), *cursor.argument()], 1)
        else:
            macro = _Macro([*tokenize(r"\operatorname{"), *cursor.argument(), *tokenize("}")])
        if name.startswith("\\") and not (definer == r"\providecommand" and name in self._known):
            self._known[name] = macro

    def body_of(self, name: str) -> Tokens:
        macro = self._known.get(name)
        return macro.body or () if macro else ()

    def applied_once(self, use: Token, cursor: Cursor) -> list[Token]:
        self._spent = 0
        return self._applied(use, cursor)

    def expanded(self, tokens: Tokens) -> list[Token]:
        result: list[Token] = []
        self._spent = 0
        self._expand(tokens, result, 0)
        return result

    def _expand(self, tokens: Tokens, result: list[Token], depth: int) -> None:
        cursor = Cursor(tokens)
        for token in cursor:
            if token.text in DEFINERS:
                self.learn(token.text, cursor)
            elif token.text not in self._known:
                result.append(token)
            elif self._known[token.text].final:
                result += [Token(part.text, token.at) for part in self.body_of(token.text)]
            elif depth >= MAX_NESTING or self._spent > MAX_EXPANDED:
                raise Unreadable(
                    f"Macros may nest {MAX_NESTING} deep and grow to {MAX_EXPANDED:,} tokens. "
                    "Does this one use itself?",
                    cursor.here(),
                )
            else:
                self._expand(self._applied(token, cursor), result, depth + 1)

    def _applied(self, use: Token, cursor: Cursor) -> list[Token]:
        """The macro's body with its arguments put in, and with those of a macro that it ends in."""
        macro = self._known[use.text]
        if macro.body is None:
            raise Unreadable(r"Define this macro with \newcommand and plain arguments.", cursor.here())
        arguments = []
        if macro.default is not None:
            given = cursor.option()
            arguments.append(macro.default if given is None else given)
        elif macro.arguments:
            cursor.skip("*")
        arguments += [cursor.argument() for _ in range(macro.arguments - len(arguments))]
        numbered = {str(number): argument for number, argument in enumerate(arguments, 1)}
        applied: list[Token] = []
        body = Cursor(macro.body)
        for token in body:
            is_argument = token.text == "#" and body.peek() in numbered
            applied += numbered[body.take().text] if is_argument else [Token(token.text, use.at)]
            if self._spent + len(applied) > MAX_EXPANDED:
                raise Unreadable(f"This macro grows past the limit of {MAX_EXPANDED:,} tokens.", [use])
        last = self._known.get(applied[-1].text) if applied else None
        for _ in range(last.arguments if last else 0):
            applied += [Token("{", use.at), *cursor.argument(), Token("}", use.at)]
        self._spent += len(applied) + 1
        return applied
