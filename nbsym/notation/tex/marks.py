"""The tidied spellings of relations, operators and layout, and what a reader sees of some tokens."""

from nbsym.notation.tex.tokens import Token, Tokens, commands, spelt, stripped, with_depth, without

GAP = r"\quad"
ROW = "\\\\"
UNCLEAR_BREAK = r"\;"  # put where it is unclear whether an equation goes on; tidying leaves no other
LAYOUT_EDGES = {
    rf"\{edge}{{{name}}}"
    for edge in ("begin", "end")
    for name in ("aligned", "alignedat", "split", "gathered", "multlined")
}
DEFINES, DEFINED_BY = ":=", "=:"
RELATIONS = {"=": "==", r"\ne": "!=", "<": "<", r"\le": "<=", ">": ">", r"\ge": ">="}
INEXACT = commands(r"\approx \propto \sim \simeq \cong \to \in \subset \ll \gg \lesssim \gtrsim")
ONLY_EXACT = r"Only =, <, >, \le, \ge and \ne can be checked."
ALL_RELATIONS = (*RELATIONS, DEFINES, DEFINED_BY, *INEXACT)
ARROWS = (r"\iff", r"\implies", r"\impliedby")
OPERATORS = ("+", "-", r"\cdot", "/")
PUNCTUATION = (",", ".", ";")
LOGIC = (*ARROWS, r"\land", r"\lor")
BLANKS = (" ", "&", GAP, ROW)
BARS = ("|", r"\mid")


def is_label_command(token: Token) -> bool:
    return token.text.startswith(r"\label{")


def content(tokens: Tokens) -> list[str]:
    """What a reader sees of the tokens."""
    return [token.text for token in tokens if token.text not in BLANKS and not is_label_command(token)]


def has_any(tokens: Tokens, marks: tuple[str, ...]) -> bool:
    """Whether one of `marks` stands outside all brackets, and so is not under a sum or in a probability."""
    outermost = 0  # a row may close brackets that an earlier one opened
    for _, token, depth in with_depth(tokens):
        outermost = min(outermost, depth)
        if depth == outermost and token.text in marks:
            return True
    return False


def unpunctuated(tokens: Tokens) -> list[Token]:
    return stripped(tokens, trailing=(" ", *PUNCTUATION))


def without_alignment(tokens: Tokens) -> str:
    return spelt(without(tokens, "&", ROW))
