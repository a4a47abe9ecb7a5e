"""The words of `nbsym demo`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nbsym.report.formats.text import paragraph, summary_text
from nbsym.report.summary import Summary

SIMULATED_TITLE = "Net benefit in a simulated cohort"
SIMULATED = (
    "These subjects are simulated from published means and standard deviations; they are not patients."
)


@dataclass(frozen=True)
class CrossCheck:
    passed: bool
    kernels: int
    stages: Sequence[int]
    worst_error: float


@dataclass(frozen=True)
class Tour:
    derivation: str
    latex: str
    verdicts: Sequence[str]
    manuscript: str
    cross_check: CrossCheck
    published: Summary
    simulated: Summary
    files: Sequence[Path]

    def __str__(self) -> str:
        check = self.cross_check
        checked = (
            f"{'Passed' if check.passed else 'FAILED'}: {check.kernels} kernels against the independent reference "
            f"for k = {check.stages[0]} to {check.stages[-1]}; the worst relative error is {check.worst_error:.1e}."
        )
        written = "`nbsym demo --out DIR` writes a report with sliders, an appendix and example files."
        if self.files:
            written = f"Wrote {', '.join(path.name for path in self.files)} in {self.files[0].parent}."
        sections = {
            "Derive (nbsym derive)": f"{self.derivation}\n\nAs LaTeX, for three stages:\n{self.latex}",
            "Prove (nbsym prove)": "\n\n".join(self.verdicts),
            "Check a paper (nbsym check)": self.manuscript,
            "Cross-check (nbsym verify)": paragraph(checked),
            "Evaluate the published ADNI matrices (nbsym table)": _opening(self.published),
            "Evaluate a simulated cohort (nbsym evaluate)": _opening(self.simulated),
            "Report": paragraph(written),
        }
        return "\n\n".join(f"== {title} ==\n{text}" for title, text in sections.items())


def _opening(summary: Summary) -> str:
    """The brief text as far as its first table."""
    first = {"at-cuts": summary.tables["at-cuts"]}
    return summary_text(
        replace(summary, title="", hint="", rules=summary.rules[:1], tables=first, notes=(), details=())
    )
