"""`nbsym.vus`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from nbsym.analyses.inputs.options import confidence_level
from nbsym.analyses.result import Result
from nbsym.data.cohort import Cohort
from nbsym.errors import require_choice
from nbsym.inference.volume import Volume
from nbsym.report.cutpoints import volume_summary
from nbsym.report.formats.json import strict
from nbsym.report.summary import Summary
from nbsym.rules.grouping import sizes_of
from nbsym.rules.rule import require_every_stage


@dataclass(frozen=True, repr=False)
class VolumeResult(Volume, Result):
    def to_dict(self) -> dict[str, Any]:
        return strict(asdict(self))

    def _summarise(self) -> Summary:
        return volume_summary(self)


def vus(
    values: Any,
    stages: Any,
    *,
    order: Any = None,
    missing: Sequence[Any] = (),
    direction: str = "higher",
    level: float = 0.95,
    **design: Any,
) -> VolumeResult:
    """The volume under the ROC surface (HUM above three stages), with `.standard_error` and `.interval`.

    It is the chance that one subject from each stage comes out in order; a run of j ties counts 1/j!.
    `weights`, `cluster` and `survey_strata` may each give a value for every subject.

    >>> import nbsym
    >>> round(nbsym.vus([1, 2, 3, 4, 5] * 3, [0] * 5 + [1] * 5 + [2] * 5).estimate, 4)
    0.1667
    """
    require_choice("direction", direction, ("higher", "lower"))
    cohort = Cohort.from_arrays({"values": values}, stages, order=order, missing=missing, **design)
    marker = cohort.sorted("values")
    require_every_stage("values", sizes_of(marker.groups), cohort.stages)
    return VolumeResult.of(marker, cohort, direction, confidence_level(level))
