"""How each symbol is spelt in LaTeX, for printing and for reading.

A symbol's name spells its parts: `m_RI` has a subscript, `r__RO` a superscript and `p_hat` an accent.
"""

import re
from collections.abc import Iterable, Mapping

from sympy import Basic, Expr, Indexed, Pow, Sum, Symbol

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.forms import resolve
from nbsym.algebra.symbols import k, r
from nbsym.errors import InputError, suggestion
from nbsym.notation.escaping import GREEK, escape
from nbsym.notation.nodes import RANKS, SCALARS, unbound

GREEK_NAMES = {*GREEK.values(), "varepsilon", "vartheta", "varphi", "ell"}
_FUNCTION_LETTERS = {"f", "g", "F", "G", "P", "Phi", "phi", "varphi", "Gamma", "Delta"}
ACCENTS = {
    "hat": "hat",
    "bar": "bar",
    "tilde": "tilde",
    "vec": "vec",
    "dot": "dot",
    "bold": "boldsymbol",
    "cal": "mathcal",
}
MARKS = {"star": "*", "prime": r"\prime", "plus": "+", "minus": "-"}
INDEX_LETTERS = set("bdijklmn")


def compound(base: str, below: str = "", above: str = "") -> str:
    return base + (below and f"_{below}") + (above and f"__{above}")


def _name_of(latex: str) -> str:
    parts = re.fullmatch(r"(\w+?)(?:_(\w+))?(?:\^(\w+))?", re.sub(r"\\mathrm|[{}]", "", latex))
    assert parts is not None
    return compound(*parts.groups(""))


_DISSERTATION = {
    f"{stem}__{side}": f"{quantity}_rule_{direction}"
    for stem, quantity in {
        "E_GU": "eu",
        "E_GL": "el",
        "EU": "eu",
        "EL": "el",
        "GRNB": "rnb",
        "GNB": "nb",
    }.items()
    for side, direction in (("RI", "in"), ("RO", "out"))
}
# The catalogue's name for each way of writing it.
QUANTITIES = {
    **{_name_of(entry.latex): name for name, entry in CATALOGUE.items() if name != "prior_odds"},
    **_DISSERTATION,
    **{
        f"{stem}_{side}": f"{stem.lower()}_rule_{way}"
        for stem in ("NB", "RNB")
        for side, way in (("RI", "in"), ("RO", "out"))
    },
    **{name.capitalize(): name for name in ("sensitivity", "specificity", "prevalence", "accuracy")},
    "Sens": "sensitivity",
    "Spec": "specificity",
}
# What these mean unless a manuscript defines them.
ABBREVIATIONS: dict[str, Expr] = {
    **dict.fromkeys(["O", "O_G"], Symbol("prior_odds")),
    **{compound("r", kind, side): r for kind in ("U", "L", "u", "") for side in ("", "RI") if kind or side},
    **{compound("r", kind, "RO"): Pow(r, -1) for kind in ("U", "L", "u", "")},
}

_PARTS = re.compile(
    rf"(?P<base>[A-Za-z][A-Za-z0-9]*)(?:_(?P<accent>{'|'.join(ACCENTS)}))?"
    r"(?:_(?P<below>[A-Za-z0-9]+))?(?:__(?P<above>[A-Za-z0-9]+))?"
)


def latex_of(name: str, *, array: bool = False) -> str:
    """The literature's spelling, or for a user's own symbol the nearest that reads back as that symbol."""
    if name in CATALOGUE:
        return CATALOGUE[name].latex
    parts = _PARTS.fullmatch(name)
    if not parts or name in QUANTITIES or name in ABBREVIATIONS or (array and parts["below"]):
        return rf"\texttt{{{escape(name)}}}"
    text = _word(parts["base"])
    if parts["accent"]:
        text = rf"\{ACCENTS[parts['accent']]}{{{text}}}"
    for script, label in (("_", parts["below"]), ("^", parts["above"])):
        if label:
            text += script + "{" + (MARKS.get(label) or rf"\mathrm{{{_greek(label)}}}") + "}"
    return text


def _greek(word: str) -> str:
    return f"\\{word}" if word in GREEK_NAMES else word


def _word(word: str) -> str:
    return _greek(word) if len(word) == 1 or word in GREEK_NAMES else rf"\mathrm{{{word}}}"


def looks_like_a_call(head: Basic, inside: Basic) -> bool:
    """Whether `head(inside)` could be a function's value, as in RNB(r), F_0(c) or Se(1 - c)."""
    if not isinstance(head, Symbol | Indexed) or ABBREVIATIONS.get(head.name, head) in (r, 1 / r, k):
        return False
    if isinstance(head, Indexed) and head.base.name in RANKS:
        return not inside.args
    if _names_a_function(head):
        return True
    if head.name in CATALOGUE and resolve(head).has(r):
        return not inside.is_Add or unbound(inside) == {r}
    is_plain_product = inside.is_Mul and head.name not in CATALOGUE and not inside.has(Pow, Sum)
    return not inside.args or isinstance(inside, Indexed) or is_plain_product


def _names_a_function(head: Symbol | Indexed) -> bool:
    """Whether it is a word such as Var or logit, or a letter that usually stands for a function."""
    name = head.base.name if isinstance(head, Indexed) else head.name
    word = name.partition("_")[0]
    is_word = len(word) > 1 and word.isalpha() and word not in GREEK_NAMES
    return name not in SCALARS and (is_word or word in _FUNCTION_LETTERS)


def checked_renaming(symbols: Mapping[str, str] | None, own: Iterable[str] = ()) -> dict[str, str]:
    """A user's LaTeX for some symbols, by name. `own` are the names in their formula."""
    if symbols is None:
        return {}
    if not isinstance(symbols, Mapping):
        raise InputError(f"symbols maps names to LaTeX, as in {{'tau': 'p'}}; got {symbols!r}.")
    known = {*SCALARS, *RANKS, "O", *"ijbd", *own}
    renamed = {}
    for key, latex in symbols.items():
        name = str(key)
        if name not in known:
            raise InputError(f"There is no symbol {name!r} to rename.{suggestion(name, known)}")
        if not isinstance(latex, str) or not _is_one_symbol(latex):
            raise InputError(
                rf"The new symbol for {name} must be LaTeX such as p or \lambda, with matched braces and no "
                f"$, %, & or #; got {latex!r}."
            )
        renamed["prior_odds" if name == "O" else name] = "".join(
            f"\\{GREEK[letter]} " if letter in GREEK else letter for letter in latex
        ).strip()
    for name, latex in renamed.items():
        if others := [other for other in known - {name, "O"} if renamed.get(other) == latex]:
            raise InputError(f"{name} and {others[0]} would both print as {latex}. Give each its own symbol.")
    return renamed


def _is_one_symbol(latex: str) -> bool:
    bare = re.sub(r"\\[^\\]", "x", latex)
    while "{" in bare and (shorter := re.sub(r"\{([^{}]*)\}", r"\1", bare)) != bare:
        bare = shorter
    return bool(bare.strip()) and bare.isprintable() and not re.search(r"[{}$%&#\\]|[_^]$", bare)
