"""The quantities that a manuscript need not define."""

from sympy import Basic, Expr, Indexed, Symbol, symbols

from nbsym.algebra.catalogue import CELLS_IN_RATES
from nbsym.algebra.model import EMPTY, K_STAGE, Model, name_of
from nbsym.notation.spelling import ABBREVIATIONS
from nbsym.notation.tex import words

NOTATIONS = ("nbsym", "standard", "none")

# The cells of a two-by-two table add up to `total`, so they may be counts or shares.
sensitivity, specificity, prevalence, total = symbols("sensitivity specificity prevalence total_count")
CELLS: dict[str, Expr] = {cell.name: share for cell, share in CELLS_IN_RATES.items()}
_TP, _FN, _TN, _FP = (CELLS[name] for name in ("tp", "fn", "tn", "fp"))
_RATES: dict[str, Expr] = {
    "fpr": 1 - specificity,
    "fnr": 1 - sensitivity,
    "lr_positive": sensitivity / (1 - specificity),
    "lr_negative": (1 - sensitivity) / specificity,
}
_STANDARD: dict[str, Expr] = {
    **_RATES,
    **{name: total * share for name, share in CELLS.items()},
    "ppv": _TP / (_TP + _FP),
    "npv": _TN / (_TN + _FN),
    "accuracy": _TP + _TN,
    "diagnostic_odds_ratio": _RATES["lr_positive"] / _RATES["lr_negative"],
}
BASIC = (sensitivity, specificity, prevalence, total)
PROPORTIONS = (*BASIC[:3], *symbols("fpr fnr ppv npv accuracy"))
CLASS_TOTALS = (total, total * prevalence, total * (1 - prevalence))  # of all, the diseased and the healthy
# What an unexplained letter among these quantities is likeliest to be.
LIKELY_MEANINGS: tuple[Expr, ...] = (
    prevalence,
    *CLASS_TOTALS,
    total * (_TP + _FP),
    total * (_TN + _FN),
    _TP + _FP,
    prevalence / (1 - prevalence),
    sensitivity,
    specificity,
)
_BY_SPELLING = {
    spelling.lower(): name for name, listed in words.QUANTITIES.items() for spelling in listed.split()
}


def quantity_spelt(word: str) -> str | None:
    """The standard quantity that a word, with any sign spelt out, unmistakably names."""
    return None if word == "SE" else _BY_SPELLING.get(word.replace("_", "").lower())  # SE is a standard error


class Vocabulary:
    def __init__(self, notation: str) -> None:
        self.notation = notation
        self.is_staged = notation == "nbsym"
        self.model: Model = K_STAGE if self.is_staged else EMPTY
        self.formulas = {"nbsym": _RATES | ABBREVIATIONS, "standard": _STANDARD, "none": {}}[notation]
        basic = {symbol.name for symbol in BASIC} if notation == "standard" else set()
        self.names = {*self.formulas, *self.model.ranks, *basic}

    def __contains__(self, tree: Basic) -> bool:
        return isinstance(tree, Symbol | Indexed) and name_of(tree) in self.names

    def may_be_redefined(self, tree: Basic) -> bool:
        return self.is_staged and tree in self and name_of(tree) in ("W", *ABBREVIATIONS)

    def is_parameter(self, tree: Basic) -> bool:
        """Whether it is one of the model's inputs rather than a quantity that follows from them."""
        if not self.is_staged or tree not in self:
            return False
        return self.may_be_redefined(tree) or name_of(tree) not in (*self.model.built_in, *_RATES)

    def is_fixed_parameter(self, tree: Basic) -> bool:
        """Whether it is an input that an equation can only restrict, not define again."""
        return self.is_parameter(tree) and not self.may_be_redefined(tree)

    def is_derived(self, tree: Basic) -> bool:
        """Whether it is one of the quantities that are no input."""
        return tree in self and not self.is_parameter(tree)
