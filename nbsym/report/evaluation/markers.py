"""Which markers an evaluation speaks of, and how far their values can be trusted."""

from nbsym.inference.findings import Findings
from nbsym.inference.marker_results import MarkerResult

MANY_MARKERS = 5
IN_DETAIL = 100
_MARKERS_WITH_NOTES = 20


def noted(found: Findings) -> list[MarkerResult]:
    """The markers that get remarks of their own: of a screen, only the first."""
    return found.leaders(_MARKERS_WITH_NOTES if len(found.ranking) <= _MARKERS_WITH_NOTES else 1)


def is_corrected(marker: MarkerResult) -> bool:
    """Whether its values differ from those in the subjects that its rule was fitted to."""
    return marker.assessment.resampled


def is_flattered(marker: MarkerResult) -> bool:
    """Whether its rule was fitted to the subjects that it is judged in, with no validation."""
    return marker.fitted_here and not marker.assessment.resampled


def subject_count(marker: MarkerResult) -> int | None:
    return None if (sizes := marker.n) is None else int(sizes.sum())
