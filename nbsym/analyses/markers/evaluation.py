"""The result of `evaluate` and `evaluate_table`."""

from dataclasses import dataclass, replace
from typing import Any

from nbsym.analyses.result import Result
from nbsym.inference.findings import Findings
from nbsym.report.evaluation.methods import choices
from nbsym.report.evaluation.notes import cautions
from nbsym.report.evaluation.summary import evaluation_summary, remarks
from nbsym.report.json import long_json, strict
from nbsym.report.summary import Summary


@dataclass(frozen=True, repr=False)
class Evaluation(Findings, Result):
    """`.markers[name]` has the fields of the JSON as attributes; `.ranking` lists the names, best first."""

    @classmethod
    def of(cls, found: Findings) -> "Evaluation":
        groups = {label: cls.of(group) for label, group in found.groups.items()}
        return replace(cls(**vars(found)), groups=groups)

    def to_dict(self) -> dict[str, Any]:
        return strict(_record(self))

    def to_json(self) -> str:
        wide = not all(marker.detailed for marker in self.markers.values())
        return long_json(_record(self)) if wide else super().to_json()

    def summary(self) -> Summary:
        return evaluation_summary(self)


def _record(found: Findings) -> dict[str, Any]:
    groups = (
        {"groups": {label: _record(group) for label, group in found.groups.items()}} if found.groups else {}
    )
    return found.record() | groups | {"choices": choices(found), "notes": [*cautions(found), *remarks(found)]}
