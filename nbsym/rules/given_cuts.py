"""Cuts that a user gives, as numbers or as levels of a text column."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nbsym.data.arrays import Floats
from nbsym.data.checks import numbers
from nbsym.data.setting import Setting
from nbsym.data.spelling import label_key, quoted_list
from nbsym.errors import InputError


@dataclass(frozen=True)
class GivenCuts:
    column: str
    at: Any
    levels: Sequence[str] | None

    def read(self, setting: Setting, direction: str, assumed: bool | None) -> tuple[Floats, bool]:
        """The cuts, and whether higher values mean a later stage; if nothing shows that, it is as `assumed`.

        The subjects have no say in the direction: they could turn a loss into a gain.
        """
        cuts = numbers("cuts", self.at) if self.levels is None else self._places(self.levels)
        results = len(setting.results)
        if len(cuts) != results - 1:
            hint = " With its direction, evaluate takes one cut as a test for the stages from the split up."
            raise InputError(
                f"{results} results need {results - 1} cuts; got {self._shown(cuts)}."
                f"{hint if len(cuts) == 1 and setting.staged and not setting.matrix_given else ''}"
            )
        higher = self._higher(cuts, direction, assumed)
        return (cuts if self.levels is None else cuts - (0.5 if higher else -0.5)), higher

    def _higher(self, cuts: Floats, direction: str, assumed: bool | None) -> bool:
        rises = direction == "higher" or bool((cuts[1:] > cuts[:-1]).any())
        falls = direction == "lower" or bool((cuts[1:] < cuts[:-1]).any())
        if rises and falls:
            raise InputError(
                "Cuts go in stage order: rising for the direction higher, falling for lower. "
                f"Got {self._shown(cuts)}{'' if direction == 'auto' else f' with the direction {direction}'}."
            )
        if rises or falls:
            return rises
        if assumed is None:
            raise InputError(
                f"The cut {self._shown(cuts)} of {self.column!r} does not show which values mean a later stage. "
                "Give the direction, higher or lower (--direction; direction= in Python)."
            )
        return assumed

    def _places(self, levels: Sequence[str]) -> Floats:
        places = {
            label_key(label): at for at, level in enumerate(levels) for label in (level, *level.split("|"))
        }
        given = list(self.at) if isinstance(self.at, list | tuple | np.ndarray) else [self.at]
        if any(label_key(cut) not in places for cut in given):
            raise InputError(
                f"A cut of {self.column!r} is the first level past it, one of {quoted_list(levels)}; got {self.at!r}."
            )
        return np.array([places[label_key(cut)] for cut in given], dtype=np.float64)

    def _shown(self, cuts: Floats) -> str:
        return ", ".join(f"{cut:g}" if self.levels is None else self.levels[int(cut)] for cut in cuts)
