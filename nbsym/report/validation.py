"""The wording for a rule that is carried to new patients."""

from collections.abc import Mapping
from pathlib import Path

from nbsym.inference.findings import Findings
from nbsym.report.names import counted, listed
from nbsym.report.summary import Summary
from nbsym.rules.development import Development


def validation_summary(found: Findings, made: Mapping[str, Development], summary: Summary) -> Summary:
    return summary


def applied(counts: Mapping[str | None, int], column: str, out: Path) -> str:
    results = [f"{label} {count:,}" for label, count in counts.items() if label is not None]
    lacking = f" It is empty in {counted(counts[None], 'row')} for lack of a value." if counts[None] else ""
    return f"Wrote {out}, with the column {column}: {listed(results, most=50)}.{lacking}"
