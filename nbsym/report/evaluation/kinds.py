"""The description of a marker, whatever its kind of rule."""

from functools import singledispatch

from nbsym.inference.marker_results import MarkerResult
from nbsym.report.evaluation.cuts import describe_cuts
from nbsym.report.evaluation.description import Description
from nbsym.report.evaluation.grey_zones import describe_grey_zone
from nbsym.report.evaluation.probabilities import describe_probabilities
from nbsym.report.evaluation.scores import describe_score


@singledispatch
def _by_kind(rule: object, marker: MarkerResult) -> Description:
    """A published table has no rule, and so nothing to describe."""
    return Description()


_by_kind.register(describe_cuts)
_by_kind.register(describe_grey_zone)
_by_kind.register(describe_score)
_by_kind.register(describe_probabilities)


def describe(marker: MarkerResult) -> Description:
    return _by_kind(marker.rule, marker)
