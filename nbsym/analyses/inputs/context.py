"""A setting as the two-stage calls hold it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nbsym.analyses.inputs.settings import SettingOptions
from nbsym.data.setting import Setting
from nbsym.report.evaluation.methods import setting_choices


@dataclass(frozen=True)
class Context:
    setting: Setting

    def __getattr__(self, name: str) -> Any:
        if name not in ("stages", "results", "r_given", "matrix_given", "inputs"):
            raise AttributeError(name)
        return getattr(self.setting, name)

    @property
    def choices(self) -> list[str]:
        return setting_choices(self.setting)


def context_for(stages: Sequence[str], sizes: Any, *, results: Any = None, **options: Any) -> Context:
    return Context(SettingOptions(**options).for_stages(stages, sizes, results=results))
