"""The errors in nbsym's two sources: each formula as printed is refuted, and its correction is proved."""

from collections.abc import Mapping
from typing import NamedTuple

import nbsym

INTRODUCTION = (
    "nbsym implements Ahmed (2022), Generalization of Net Benefit of Diagnostic Tests into Multi-stage Clinical "
    "Conditions, and a lecture on continuously scaled tests. In the places below it departs from what they print. "
    "Numbers refer to the dissertation. Each formula is restated in nbsym's notation, where rows are test results "
    "and columns are true stages. The prover found every counterexample and proved every correction."
)


class Erratum(NamedTuple):
    place: str
    remark: str
    printed: str
    corrected: str
    options: Mapping = {}  # of nbsym.prove
    corrected_options: Mapping | None = None  # where they differ


def over_stages(term, first=1):
    return f"Sum({term}, (i, {first}, k-1))"


POSITIVE, TRANSPOSED = "Sum(tau[j,i], (j, 1, k-1))", "Sum(tau[i,j], (j, 1, k-1))"
LOSS_CHANGE = "(1 - d)*L[1,0] + d*L[1,1] - ((1 - d)*L[0,0] + d*L[0,1]) == (1 - d)*(L[1,0] - L[0,0])"
COLLAPSES = [
    "Implies(b >= 1, u[b,0] - u[0,0] == -C)",
    "Implies(And(b >= 1, d >= 1), u[b,d] - u[0,d] == B)",
    "C == r*B",
    "B > 0",
]
PERFECT = "rho[1]*(t[1,1] + t[2,1]) + rho[2]*(t[2,2] + t[1,2]) - r*rho[0]*(1 - t[0,0]) == rho[1] + rho[2]"
PERFECT_ENTRIES = ["t[0,0] := 1", "t[1,1] := 1", "t[2,1] := 0"]
ROC_LINE = f"1 + {over_stages('rho[i]/rho[1]', 2)} - gnlr_stage1 + gnlr_stage1*(1 - tau[0,0])"

ALGEBRAIC = [
    Erratum(
        "Equation (3.3), first line",
        "The term for the diseased has the opposite sign. The second line of (3.3) is right. L is the loss matrix.",
        f"{LOSS_CHANGE} - d*(L[1,1] - L[0,1])",
        f"{LOSS_CHANGE} + d*(L[1,1] - L[0,1])",
        {"k": 2, "assume": "Or(d == 0, d == 1)"},
    ),
    Erratum(
        "Section 3.4.4, an informative test",
        "The range of r is not empty when the likelihood ratio is above 1, not below it.",
        "Equivalent(r_lower < r_upper, gplr < 1)",
        "Equivalent(r_lower < r_upper, gplr > 1)",
    ),
    Erratum(
        "Note after (4.2)",
        "A column adds to 1 only with the negative result included.",
        "Sum(tau[b,d], (b, 1, k-1)) == 1",
        "Sum(tau[b,d], (b, 0, k-1)) == 1",
    ),
    Erratum(
        "Equations (4.4) and (4.5)",
        "Losses are added across stages without weights. Even where each false positive costs C and each true "
        "positive gains B, the ratio of those sums is not C/B. Weighted by the yield table, they give r = C/B.",
        "r_summed == C/B",
        "expected_utility == Sum(rho[d]*u[0,d], (d, 0, k-1)) + B*nb_rule_in",
        {"assume": COLLAPSES},
    ),
    Erratum(
        "Expected loss for k stages, after (4.7)",
        "The indices of the false-positive term are transposed. The rule-out line has the same term.",
        f"el_rule_in == r*{over_stages('rho[0]*tau[0,i]')} - {over_stages(f'rho[i]*{POSITIVE}')}",
        f"el_rule_in == r*{over_stages('rho[0]*tau[i,0]')} - {over_stages(f'rho[i]*{POSITIVE}')}",
    ),
    Erratum(
        "Equations (4.12), (4.18) and (4.19)",
        "A random test is credited only where it names the right stage, but the real test for any positive result. "
        "A random test would then beat itself. Section 4.5.2 credits both alike.",
        f"eu_random == r*rho[0]*q[0] + {over_stages('q[i]*rho[i]')}",
        "eu_random == r*rho[0]*q[0] + (1 - q[0])*prevalence",
    ),
    Erratum(
        "The perfect test, after (4.13)",
        "One entry of the perfect test's matrix, here t, is given as both 1 and 0. The 0 is meant for t[1,2].",
        PERFECT,
        PERFECT,
        {"k": 3, "define": [*PERFECT_ENTRIES, "t[2,2] := 0"]},
        {"k": 3, "define": [*PERFECT_ENTRIES, "t[2,2] := 1", "t[1,2] := 0"]},
    ),
    Erratum(
        "Equation (4.15), and its form for k stages",
        "A positive relative net benefit is said to imply that the slope m, here oos, equals GPLR. It puts the "
        "slope below GPLR; they are equal where the net benefit is zero.",
        "Implies(rnb_rule_in > 0, oos == gplr)",
        "And(Equivalent(rnb_rule_in > 0, oos < gplr), Equivalent(rnb_rule_in == 0, oos == gplr))",
    ),
    Erratum(
        "Section 4.5.2, GNLR for k stages",
        "It is scaled by the prevalence of stage 1, and the three-stage GNLR by that of all diseased stages.",
        "gnlr == gnlr_stage1",
        "gnlr == W[1]*gnlr_stage1",
    ),
    Erratum(
        "Section 4.5.2, the ROC line for k stages",
        "The first term stops at three stages, and the indices of the second are transposed.",
        f"tau[1,1] + tau[2,1] + {over_stages(f'rho[i]/rho[1]*{TRANSPOSED}', 2)} == {ROC_LINE}",
        f"Sum(tau[j,1], (j, 1, k-1)) + {over_stages(f'rho[i]/rho[1]*{POSITIVE}', 2)} == {ROC_LINE}",
    ),
    Erratum(
        "Section 4.5.3, an informative test",
        "The rates of the two diseased stages are added without weights, so every random test passes too. "
        "With the weights, the condition holds exactly when the range of r is not empty.",
        "Equivalent(tau[1,1] + tau[2,1] + tau[2,2] + tau[1,2] > 1 - tau[0,0], r_lower < r_upper)",
        "Equivalent(W[1]*(tau[1,1] + tau[2,1]) + W[2]*(tau[2,2] + tau[1,2]) > 1 - tau[0,0], r_lower < r_upper)",
        {"k": 3},
    ),
    Erratum(
        "Section 4.5.3, the upper bound of r",
        "The indices are transposed.",
        f"r_upper == {over_stages(f'rho[i]*{TRANSPOSED}')}/(rho[0]*(1 - tau[0,0]))",
        f"r_upper == {over_stages(f'rho[i]*{POSITIVE}')}/(rho[0]*(1 - tau[0,0]))",
    ),
    Erratum(
        "Section 4.5.3, the lower bound of r",
        "For an informative test, r above the prior odds is enough to beat always treating, but is not needed.",
        "Equivalent(nb_rule_out > 0, r > prior_odds)",
        "Equivalent(nb_rule_out > 0, r > fn/tn)",
        {"assume": "gplr > 1"},
        {},
    ),
    Erratum(
        "Section 4.5.3.1, the utility ratio",
        "The text calls it TN:TP. The tables use the reciprocal, which nbsym follows.",
        "r_utility == tn/tp",
        "r_utility == tp/tn",
    ),
    Erratum(
        "Lecture, net benefit of a positive test",
        "Where a true positive is worth two false positives, the false positives are added, not subtracted.",
        "2*nb_rule_in == 2*sensitivity*prevalence + (1 - specificity)*(1 - prevalence)",
        "2*nb_rule_in == 2*sensitivity*prevalence - (1 - specificity)*(1 - prevalence)",
        {"define": "r := 1/2"},
    ),
]

OTHER = {
    "Section 3.4.4": "The odds of disease before the test are once written θ₁, which is the odds after a positive "
    "result. θ is meant.",
    "The three-stage matrix, after (4.2)": "Its cuts are c₁ and c₂, where (4.1) makes them c₀ and c₁.",
    "Equation (4.4)": "The first term is L₀(d₁). L₀(d) is meant, as inside the bracket.",
    "After (4.5), and section 4.5.3.1": "C/B, which is r, is given the superscript RO. Elsewhere that marks 1/r.",
    "The utility ratio, in the same two places": "One ratio has the superscript RO in the first and RI in the second.",
    "Tables 4.2 to 4.8": "One row of Table 4.4 repeats the row beside it, and 1/r is computed from a rounded r.",
    "Table 5.6": "The labels of the off-diagonal entries are the transpose of those in Table 5.4.",
    "Table 5.7": "The expected losses are printed as positive. They are negative.",
    "Tables 5.10 and 5.11": "Each marker is ranked at its own proposed r, but a ranking needs one r for all. For "
    "rule-in, ABETA142 is ahead of TAU at the r of either, which reverses Table 5.10.",
    "Table 5.12": "It counts 415 subjects, of whom 331 have the measurement. The others appear to be "
    "counted as dementia.",
    "Lecture, sample size": "The formula lacks its square, takes z at 1 - β/2 instead of 1 - β, and has a standard "
    "error in place of the variance function.",
    "Lecture, appendix": "The area under the curve is called the Wilcoxon p-value. It is the Mann-Whitney U divided by "
    "the number of pairs.",
}


def findings():
    """Each erratum with the verdicts on it as printed and as corrected."""
    found = []
    for erratum in ALGEBRAIC:
        options = erratum.options if erratum.corrected_options is None else erratum.corrected_options
        printed, corrected = (
            nbsym.prove(erratum.printed, **erratum.options),
            nbsym.prove(erratum.corrected, **options),
        )
        if (printed.status, corrected.status) != ("refuted", "proved"):
            raise AssertionError(f"{erratum.place}:\n{printed}\n{corrected}")
        found.append((erratum, printed, corrected))
    return found


def latex_sections(found):
    for erratum, printed, corrected in found:
        yield rf"\subsection*{{{erratum.place}}}" + f"\n{erratum.remark}"
        yield r"\smallskip\emph{As printed:}" + f"\n{printed.to_latex(advice=False)}"
        yield r"\smallskip\emph{Corrected:}" + f"\n{corrected.to_latex()}"


def markdown_sections(found):
    yield from (
        "# Errata",
        INTRODUCTION,
        "The same in LaTeX: [derivations/errata.tex](../derivations/errata.tex).",
        "## Algebra",
    )
    for erratum, *verdicts in found:
        yield from (f"### {erratum.place}", erratum.remark)
        for heading, verdict in zip(("As printed:", "Corrected:"), verdicts, strict=True):
            yield from (heading, f"```console\n{verdict.to_text(advice=False)}\n```")
    yield "## Tables and text"
    yield "[`nbsym reproduce`](reproducing.md) lists each printed number that differs from its recomputation."
    yield "\n".join(
        ["| Where | What differs |", "|---|---|", *(f"| {place} | {what} |" for place, what in OTHER.items())]
    )
