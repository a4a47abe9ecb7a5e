"""Who was left out of a sample, and how it was drawn."""

from collections.abc import Iterable

from nbsym.inference.sample_description import SampleDescription
from nbsym.report.wording.phrases import counted, listed

_LEFT_OUT = {"where": "outside the selection", "stage": "without a stage", "weight": "of weight 0"}


def rows_left_out(sample: SampleDescription | None, reasons: Iterable[str] = _LEFT_OUT) -> list[str]:
    rows = sample.left_out if sample else {}
    return [f"{counted(rows[reason], 'row')} {_LEFT_OUT[reason]}" for reason in reasons if rows.get(reason)]


def design_in_words(sample: SampleDescription | None) -> str:
    if sample is None:
        return ""
    parts = [f"sampling weights ({sample.options['weights']})"] if sample.options.get("weights") else []
    if sample.clusters:
        parts.append(f"{counted(sample.clusters, 'cluster')} ({sample.options.get('cluster')})")
    if sample.strata:
        strata = counted(sample.strata, "survey stratum", "survey strata")
        parts.append(f"{strata} ({sample.options.get('survey_strata')})")
    return listed(parts)
