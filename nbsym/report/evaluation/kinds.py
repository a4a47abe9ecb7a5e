"""The description of a marker, whatever its kind of rule."""

from collections.abc import Callable

from nbsym.inference.marker_results import MarkerResult
from nbsym.report.evaluation.cuts import describe_cuts
from nbsym.report.evaluation.description import Description
from nbsym.report.evaluation.grey_zones import describe_grey_zone
from nbsym.report.evaluation.probabilities import describe_probabilities
from nbsym.report.evaluation.scores import describe_score
from nbsym.rules.fitted_cuts import FittedCuts
from nbsym.rules.grey_zone import FittedGreyZone
from nbsym.rules.probabilities import FittedProbabilities
from nbsym.rules.score import FittedScore

DESCRIBERS: dict[type, Callable[[MarkerResult], Description]] = {
    FittedCuts: describe_cuts,
    FittedGreyZone: describe_grey_zone,
    FittedScore: describe_score,
    FittedProbabilities: describe_probabilities,
}


def describe(marker: MarkerResult) -> Description:
    """A published table has no rule, and so nothing to describe."""
    kind = next((kind for kind in type(marker.rule).__mro__ if kind in DESCRIBERS), None)
    return DESCRIBERS[kind](marker) if kind else Description()
