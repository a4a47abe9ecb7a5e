"""What an evaluation found: the records behind its JSON, tables and figures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbsym.data.arrays import Floats
from nbsym.data.setting import Setting
from nbsym.inference.comparison import Comparison, Difference
from nbsym.inference.marker_results import MarkerResult, boundaries_of
from nbsym.inference.resampling import Plan
from nbsym.inference.sample_description import SampleDescription


class _Records(Mapping[str, dict[str, Any]]):
    """Each marker's record, made when it is asked for: a wide screen's would fill a gigabyte together."""

    def __init__(self, markers: Mapping[str, MarkerResult]) -> None:
        detailed = {name: marker for name, marker in markers.items() if marker.detailed}
        self._markers = markers
        self._boundaries = dict(zip(detailed, boundaries_of([*detailed.values()]), strict=True))

    def __getitem__(self, name: str) -> dict[str, Any]:
        return self._markers[name].record(self._boundaries.get(name))

    def __iter__(self) -> Iterator[str]:
        return iter(self._markers)

    def __len__(self) -> int:
        return len(self._markers)


@dataclass(frozen=True, repr=False)
class Findings:
    setting: Setting
    markers: Mapping[str, MarkerResult]  # in the order given
    ranking: Sequence[str]  # best first
    comparisons: Sequence[Comparison]  # the higher ranked less the other
    # Markers that beat each other in a circle, and go by their own values.
    circles: Sequence[Sequence[str]] = ()
    boundary_leaders: Mapping[str, str] = field(default_factory=dict)  # by `from_stage`
    plan: Plan | None = None  # None for published tables, as is the sample
    sample: SampleDescription | None = None
    screened: int | None = None  # how many leaders were validated, if not all the markers
    identifiers: Sequence[str] = ()  # columns that were passed over
    unusable: Mapping[str, str] = field(default_factory=dict)  # markers left out of a screen, with the reason
    uncompared: Sequence[tuple[str, str]] = ()  # in some stage no subject has both
    by: str | None = None
    groups: Mapping[str, "Findings"] = field(default_factory=dict)
    group_differences: Mapping[str, Sequence[Difference]] = field(default_factory=dict)  # by marker
    choices: Sequence[str] = ()  # the caller's own, for the output
    notes: Sequence[str] = ()
    rerun: Mapping[str, str] = field(default_factory=dict)
    inputs: tuple[Path, ...] = ()
    combination: Mapping[str, Any] | None = None
    title: str | None = None

    @property
    def stages(self) -> list[str]:
        return self.setting.stages

    @property
    def prevalence(self) -> Floats:
        return self.setting.rho

    @property
    def r(self) -> float:
        return self.setting.r

    @property
    def leader(self) -> MarkerResult:
        return self.markers[self.ranking[0]]

    def leaders(self, count: int | None = None) -> list[MarkerResult]:
        return [self.markers[name] for name in self.ranking[:count]]

    def record(self) -> dict[str, Any]:
        setting = self.setting
        differences = [
            {"marker": marker, "groups": [pair.first, pair.second], **pair.record()}
            for marker, pairs in self.group_differences.items()
            for pair in pairs
        ]
        return {
            "stages": self.stages,
            "results": setting.results,
            "split": self.stages[setting.split],
            "prevalence": setting.rho,
            **{name: getattr(setting, name) for name in ("r", "threshold", "utility", "harm", "level")},
            "n_resamples": self.plan.resamples if self.plan else 0,
            "seed": self.plan.seed if self.plan else None,
            "sample": self.sample and self.sample.record(),
            "ranking": list(self.ranking),
            "circles": self.circles,
            "boundary_leaders": self.boundary_leaders,
            "identifiers": self.identifiers,
            "unusable": self.unusable,
            "markers": _Records(self.markers),
            "comparisons": [comparison.record() for comparison in self.comparisons],
            "combination": self.combination,
            **({"by": self.by, "group_differences": differences} if self.groups else {}),
        }
