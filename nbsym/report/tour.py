"""The words of `nbsym demo`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from nbsym.report.formats.text import paragraph, summary_text
from nbsym.report.summary import Summary

SIMULATED_TITLE = "Net benefit in a simulated cohort"
SIMULATED = (
    "These subjects are simulated from published means and standard deviations; they are not patients."
)


def cross_check_text(passed: bool, kernels: int, stages: Sequence[int], worst_error: float) -> str:
    return paragraph(
        f"{'Passed' if passed else 'FAILED'}: {kernels} kernels against the independent reference "
        f"for k = {stages[0]} to {stages[-1]}; the worst relative error is {worst_error:.1e}."
    )


def tour_text(
    *,
    derivation: str,
    latex: str,
    verdicts: Iterable[str],
    manuscript: str,
    cross_check: str,
    published: Summary,
    simulated: Summary,
    files: Sequence[Path],
) -> str:
    written = "`nbsym demo --out DIR` writes a report with sliders, an appendix and example files."
    if files:
        written = f"Wrote {', '.join(path.name for path in files)} in {files[0].parent}."
    sections = {
        "Derive (nbsym derive)": f"{derivation}\n\nAs LaTeX, for three stages:\n{latex}",
        "Prove (nbsym prove)": "\n\n".join(verdicts),
        "Check a paper (nbsym check)": manuscript,
        "Cross-check (nbsym verify)": cross_check,
        "Evaluate the published ADNI matrices (nbsym table)": _opening(published),
        "Evaluate a simulated cohort (nbsym evaluate)": _opening(simulated),
        "Report": paragraph(written),
    }
    return "\n\n".join(f"== {title} ==\n{text}" for title, text in sections.items())


def _opening(summary: Summary) -> str:
    """The brief text as far as its first table."""
    first = {"at-cuts": summary.tables["at-cuts"]}
    return summary_text(
        replace(summary, title="", hint="", rules=summary.rules[:1], tables=first, notes=(), details=())
    )
