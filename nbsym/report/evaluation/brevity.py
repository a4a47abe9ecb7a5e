"""Keeping an evaluation's brief text to what is read in a minute."""

from collections.abc import Iterator
from dataclasses import replace

from nbsym.report.formats.text import summary_text
from nbsym.report.summary import Summary

LINES = 40  # for two markers, notes included
_LINES_FOR_A_FURTHER_MARKER = 4
_MOST_LINES = 70
_LEADERS = "boundary-leaders"
_ALWAYS_PRINTED = ("ranking", "at-cuts", "validation")


def abridged(summary: Summary, markers: int) -> Summary:
    """The fullest version that fits. What it leaves out of the brief text stays in the full one."""
    room = min(LINES + _LINES_FOR_A_FURTHER_MARKER * max(markers - 2, 0), _MOST_LINES)
    for version in _ever_shorter(summary):
        if len(summary_text(version).splitlines()) <= room:
            break
    return version


def _ever_shorter(summary: Summary) -> Iterator[Summary]:
    yield summary
    boundaries = [name for name in summary.tables if name.startswith("boundary-") and name != _LEADERS]
    if len(boundaries) > 1:
        summary = _printing(summary, dict.fromkeys(boundaries, 0) | {_LEADERS: None})
        yield summary
    for count in range(len(summary.notes) - 1, 1, -1):
        yield (summary := replace(summary, printed_notes=count))
    for name, table in reversed(list(summary.tables.items())):
        if table.printed != 0 and name not in _ALWAYS_PRINTED:
            yield (summary := _printing(summary, {name: 0}))
    yield (summary := replace(summary, rules=summary.rules[:1]))
    yield replace(summary, printed_notes=1)


def _printing(summary: Summary, rows: dict[str, int | None]) -> Summary:
    changed = {name: replace(summary.tables[name], printed=count) for name, count in rows.items()}
    return replace(summary, tables={**summary.tables, **changed})
