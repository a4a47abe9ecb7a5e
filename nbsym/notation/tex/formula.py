"""Reading one formula or claim written in LaTeX."""

import re

from sympy import Basic, Symbol

from nbsym.errors import InputError
from nbsym.notation.nodes import replaced
from nbsym.notation.spelling import ABBREVIATIONS
from nbsym.notation.tex.clauses import clauses
from nbsym.notation.tex.macros.expander import expanded_formula
from nbsym.notation.tex.marks import ALL_RELATIONS, LAYOUT_EDGES, content
from nbsym.notation.tex.names import KnownLetters
from nbsym.notation.tex.rows import equations
from nbsym.notation.tex.strict import parse
from nbsym.notation.tex.tidying import tidied
from nbsym.notation.tex.tokens import Token, Tokens, Unreadable, without

_DELIMITER = re.compile(r"\$|\\[][()]|\\(begin|end)\{(equation|displaymath|align|gather|multline|eqnarray)\}")
_ONE_AT_A_TIME = "Give one formula or claim at a time; `nbsym check` takes several, and their conditions."


def read_latex(text: str) -> Basic:
    if percent := re.search(r"[0-9] ?%", text):
        raise InputError(f"The % at character {percent.end()} starts a comment in LaTeX. Write 5% as 0.05.")
    known = KnownLetters(vectors=set(re.findall(r"\b([a-zA-Z]+)_(?:\w|\{\w\})", text)))
    try:
        tree = parse(_one_statement(tidied(expanded_formula(text))), known)
    except Unreadable as error:
        if error.at is None:
            raise InputError(error.reason) from None
        raise InputError(
            f"Cannot read the LaTeX from character {error.at + 1}: '{error.excerpt}'. {error.reason}"
        ) from None
    return _without_abbreviations(tree, known)


def _one_statement(tokens: Tokens) -> Tokens:
    inside = [token for token in without(tokens, *LAYOUT_EDGES) if not _DELIMITER.fullmatch(token.text)]
    statement: list[Token] = []
    for row in equations(inside):
        if statement and content(row)[0] not in ALL_RELATIONS:
            raise Unreadable(_ONE_AT_A_TIME, row)
        statement += row
    found = clauses(statement)
    if not found:
        raise InputError("The formula is empty.")
    for clause in found[1:]:
        if clause.after != r"\land":
            raise Unreadable(_ONE_AT_A_TIME, clause.tokens)
        found[0].tokens += [Token(clause.after, clause.tokens[0].at), *clause.tokens]
    if found[0].role != "statement":
        raise Unreadable("Words cannot be checked.", statement)
    return found[0].tokens


def _without_abbreviations(tree: Basic, known: KnownLetters) -> Basic:
    """`tree` with O, r_U and the like written out, unless the author has given them another meaning."""
    taken = known.verbatim
    meanings = {Symbol(name): meaning for name, meaning in ABBREVIATIONS.items() if name not in taken}
    return replaced(tree, meanings.get)
