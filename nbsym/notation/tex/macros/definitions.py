"""Reading the ways to define a command. Each reader gives the names with their new meanings."""

import re
from collections.abc import Callable
from dataclasses import replace

from nbsym.notation.tex.macros.input import Input, concatenated, lexed, texts
from nbsym.notation.tex.macros.table import Macro, Parameter
from nbsym.notation.tex.tokens import Token, Unreadable

_Defined = dict[str, Macro]
PROGRAMMED = "is set by TeX programming that is not interpreted"
_PLAIN, _STAR = Parameter("plain"), Parameter("flag", ("*",))
_OPTION = Parameter("optional", ("[", "]"))


def template(body: str, *parameters: Parameter) -> Macro:
    return Macro(texts(lexed(body)), parameters)


def _name(source: Input) -> str:
    source.skip("*")
    if source.skip("<"):  # beamer's \newcommand<>
        source.skip(">")
    return concatenated(source.argument())


def _counted(source: Input) -> tuple[Parameter, ...]:
    """LaTeX's [2][default]."""
    count, default = concatenated(source.option() or ()) or "0", source.option()
    if not re.fullmatch("[0-9]", count):
        raise Unreadable(f"A command takes 0 to 9 arguments, not {count}.", ())
    first = [] if default is None else [_OPTION._replace(default=texts(default))]
    return (*first, *[_PLAIN] * (int(count) - len(first)))


def _command(source: Input) -> _Defined:
    name, parameters = _name(source), _counted(source)
    is_robust = any(parameter.kind == "optional" for parameter in parameters)
    return {name: Macro(texts(source.argument()), parameters, robust=is_robust)}


def _robust_command(source: Input) -> _Defined:
    return {name: replace(macro, robust=True) for name, macro in _command(source).items()}


def _environment(source: Input) -> _Defined:
    name, parameters = _name(source), _counted(source)
    opening, closing = texts(source.argument()), texts(source.argument())
    return {rf"\{name}": Macro(opening, parameters), rf"\end{name}": Macro(closing)}


def _collecting(name: str, parameters: tuple[Parameter, ...], body: tuple[str, ...]) -> _Defined:
    """An environment whose contents are its last argument."""
    end = texts(lexed(rf"\end{{{name}}}"))
    contents = Parameter("until", end)
    return {rf"\{name}": Macro((*body, *end), (*parameters, contents)), rf"\end{name}": Macro()}


def _environ(source: Input) -> _Defined:
    name, parameters = _name(source), _counted(source)
    contents = ("#", str(len(parameters) + 1))
    body = [part for text in texts(source.argument()) for part in (contents if text == r"\BODY" else [text])]
    return _collecting(name, parameters, tuple(body))


def _specified(source: Input) -> tuple[list[Parameter], str]:
    """The parameters of xparse's list of letters, and the letter at which understanding stops."""
    letters, parameters = Input(), []
    letters.push([token for token in source.argument() if token.text != " "])
    while token := letters.next():
        kind = token.text
        if kind in "mst":
            flag = _STAR if kind == "s" else _PLAIN
            parameters.append(Parameter("flag", (letters.take().text,)) if kind == "t" else flag)
        elif kind in "oOdDrRgG":
            usual = {"o": ("[", "]"), "g": ("{", "}")}.get(kind.lower())
            optional = Parameter("optional", usual or (letters.take().text, letters.take().text))
            parameters.append(
                optional._replace(default=texts(letters.argument())) if kind.isupper() else optional
            )
        elif kind not in "+!":
            return parameters, kind
    return parameters, ""


def _document_command(source: Input) -> _Defined:
    name, (parameters, unknown) = _name(source), _specified(source)
    return {
        name: Macro(texts(source.argument()), tuple(parameters), robust=True, doubt=unknown and PROGRAMMED)
    }


def _document_environment(source: Input) -> _Defined:
    name, (parameters, unknown) = _name(source), _specified(source)
    opening, closing = texts(source.argument()), texts(source.argument())
    if unknown == "b":
        return _collecting(name, tuple(parameters), opening + closing)
    return {rf"\{name}": Macro(opening, tuple(parameters)), rf"\end{name}": Macro(closing)}


def _operator(source: Input) -> _Defined:
    name = _name(source)
    return {name: Macro((r"\operatorname", "{", *texts(source.argument()), "}"))}


def _paired(source: Input) -> _Defined:
    name, left, right = _name(source), texts(source.argument()), texts(source.argument())
    return {name: Macro((*left, "#", "3", *right), (_STAR, _OPTION, _PLAIN), robust=True)}


def _paired_with_body(source: Input, *, affixes: bool = False) -> _Defined:
    name, parameters = _name(source), _counted(source)
    *around, body = (texts(source.argument()) for _ in range(5 if affixes else 3))
    before, left, right, after = around if affixes else ((), *around, ())
    inner = rf"{name} paired"  # the space keeps it from any name of the author's
    inside = [text for text in body if text != r"\delimsize"]
    return {
        name: Macro((inner,), (_STAR, _OPTION), robust=True),
        inner: Macro((*before, *left, *inside, *right, *after), parameters),
    }


def primitive_definition(source: Input) -> tuple[str, tuple[Parameter, ...], list[Token]]:
    r"""The name, parameters and body after \def."""
    name = source.take().text
    source.push([source.take()])
    parts: list[list[str]] = [[]]
    pattern = iter(texts(source.until("{")))
    for text in pattern:
        if text == "#":
            parts += [[]] if next(pattern, "") else []
        elif text != " " or not (parts[-1] and parts[-1][-1][1:].isalpha()):
            parts[-1].append(text)
    literal = [Parameter("literal", tuple(parts[0]))] if parts[0] else []
    parameters = [Parameter("until", tuple(marks)) if marks else _PLAIN for marks in parts[1:]]
    return name, (*literal, *parameters), source.until("}")


def _switch(source: Input) -> _Defined:
    name = source.take().text
    setters = {rf"\{name[3:]}{value}": Macro((r"\let", name, rf"\if{value}")) for value in ("true", "false")}
    return {name: Macro(original=r"\iffalse"), **setters}


def _programmed(source: Input) -> _Defined:
    return {concatenated(source.argument()): Macro(doubt=PROGRAMMED)}


def _each(names: str, reader: Callable[[Input], _Defined]) -> dict[str, Callable[[Input], _Defined]]:
    return {rf"\{name}": reader for name in names.split()}


READERS = {
    **_each("newcommand renewcommand providecommand", _command),
    **_each("DeclareRobustCommand newrobustcmd renewrobustcmd providerobustcmd", _robust_command),
    **_each("newenvironment renewenvironment provideenvironment", _environment),
    **_each("NewEnviron RenewEnviron", _environ),
    **{
        rf"\{verb}{kind}": reader
        for verb in ("New", "Renew", "Provide", "Declare")
        for kind, reader in (
            ("DocumentCommand", _document_command),
            ("ExpandableDocumentCommand", _document_command),
            ("DocumentEnvironment", _document_environment),
        )
    },
    r"\DeclareMathOperator": _operator,
    r"\DeclarePairedDelimiter": _paired,
    r"\DeclarePairedDelimiterX": _paired_with_body,
    r"\DeclarePairedDelimiterXPP": lambda source: _paired_with_body(source, affixes=True),
    r"\newif": _switch,
    **_each(
        "futurelet chardef mathchardef g@addto@macro appto gappto eappto xappto preto gpreto apptocmd pretocmd "
        "patchcmd xpatchcmd xapptocmd xpretocmd pgfmathsetmacro pgfmathtruncatemacro FPeval FPset numdef",
        _programmed,
    ),
}
