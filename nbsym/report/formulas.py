"""The formulas behind a result as MathML, which browsers set with no script and no network."""

from collections.abc import Sequence
from dataclasses import dataclass

from latex2mathml.converter import convert
from sympy import Basic, Indexed, Symbol

from nbsym.algebra.catalogue import CATALOGUE, prevalence, prior_odds, stage_weight
from nbsym.algebra.forms import literature_form
from nbsym.algebra.sums import at_size
from nbsym.algebra.symbols import W, i, rho
from nbsym.algebra.trees import symbol_names
from nbsym.notation.latex import to_latex

_MOST_CELLS = 36  # of a table whose sums are written out
_MOST_SYMBOLS = 18  # in a formula that fits on one line


def _in_shares(name: Basic, value: Basic) -> str:
    return f"{to_latex(name)} = {to_latex(value.xreplace({prevalence: 1 - rho[0]}))}"


_LEGEND = {
    "tau": (r"\tau_{bd}", "the probability of result b at true stage d; result 0 is negative"),
    "rho": (r"\rho_d", "the prevalence of stage d; stage 0 is all that counts as disease-free"),
    "W": (_in_shares(W[i], stage_weight(i)), "the share of the diseased who are at stage i"),
    "prior_odds": (
        _in_shares(prior_odds, CATALOGUE[prior_odds.name].definition),
        "the prior odds of disease",
    ),
    "r": ("r", "the harm of a false positive over the benefit of a true positive"),
    "u": ("u_{bd}", "the utility of acting on result b at true stage d"),
    "q": ("q_b", "the probability of result b from a test that ignores the subject"),
    "harm": (to_latex(Symbol("harm")), "the cost of testing, in the units of the utilities"),
    "k": ("k", "the number of stages"),
    "m": ("m", "the number of results"),
}


@dataclass(frozen=True)
class ExplainedFormula:
    mathml: str
    meaning: str
    name: str = ""


def formulas_and_legend(
    names: Sequence[str], stages: int | None, results: int | None
) -> tuple[list[ExplainedFormula], list[ExplainedFormula]]:
    """Each quantity's formula, and the meaning of each symbol that they use."""
    forms = {name: _readable(name, stages, results) for name in names}
    formulas = [
        ExplainedFormula(
            _mathml(f"{CATALOGUE[name].latex} = {to_latex(form)}", "block"), CATALOGUE[name].meaning, name
        )
        for name, form in forms.items()
    ]
    used = symbol_names(*forms.values())
    if used & {"W", "prior_odds"}:
        used.add("rho")
    return formulas, [
        ExplainedFormula(_mathml(tex, "inline"), text)
        for name, (tex, text) in _LEGEND.items()
        if name in used
    ]


def _readable(name: str, stages: int | None, results: int | None) -> Basic:
    """The formula with its sums written out, unless that would be too long to read."""
    form = literature_form(name)
    if stages is not None and stages * (results or stages) <= _MOST_CELLS:
        written_out = at_size(form, stages, results)
        if written_out.count(Indexed) <= _MOST_SYMBOLS:
            return written_out
    return at_size(form, None) if results in (None, stages) else form


def _mathml(latex: str, display: str) -> str:
    # HTML needs no namespace, and without it the file names no web address.
    return convert(latex, display=display).replace(' xmlns="http://www.w3.org/1998/Math/MathML"', "")
