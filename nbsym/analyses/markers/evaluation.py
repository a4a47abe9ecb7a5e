"""The result of `evaluate` and `evaluate_table`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from nbsym.analyses.result import Result
from nbsym.inference.findings import Findings
from nbsym.report.evaluation.methods import choices
from nbsym.report.evaluation.notes import cautions, remarks
from nbsym.report.evaluation.summary import evaluation_summary
from nbsym.report.formats.json import streamed_json, strict
from nbsym.report.summary import Summary


@dataclass(frozen=True, repr=False)
class Evaluation(Findings, Result):
    """`.markers[name]` has the fields of the JSON as attributes; `.ranking` lists the names, best first."""

    @classmethod
    def of(cls, found: Findings) -> "Evaluation":
        groups = {label: cls.of(group) for label, group in found.groups.items()}
        return replace(cls(**vars(found)), groups=groups)

    def record(self) -> dict[str, Any]:
        groups = {label: group.record() for label, group in self.groups.items()}
        words = {"choices": [*self.choices, *choices(self)], "notes": [*cautions(self), *remarks(self)]}
        return super().record() | ({"groups": groups} if groups else {}) | words

    def to_dict(self) -> dict[str, Any]:
        return strict(self.record())

    def iter_json(self) -> Iterator[str]:
        wide = not all(marker.detailed for marker in self.markers.values())
        return streamed_json(self.record()) if wide else super().iter_json()

    def _summarise(self) -> Summary:
        return evaluation_summary(self)
