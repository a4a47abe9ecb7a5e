"""What a fitted rule was made for, and how it did in the study that made it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf
from typing import Self

from nbsym.data.cohort import Cohort
from nbsym.data.setting import Setting
from nbsym.data.spelling import missing_keys, shown
from nbsym.errors import InputError


@dataclass(frozen=True)
class SavedEstimate:
    """None stands for undefined."""

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Development:
    stage_column: str
    stages: tuple[str, ...]
    split: str  # the mildest stage that counted as diseased
    missing: tuple[str, ...]  # the study's codes, which new patients are likely to share
    keep: tuple[str, ...]
    prevalence: tuple[float, ...]
    prevalence_given: bool
    r: float
    actions: tuple[str, ...] | None  # the rows of `utility`, if a matrix was given
    utility: tuple[tuple[float, ...], ...] | None
    harm: float
    level: float  # of the intervals in `performance`
    name: str = ""
    subjects: tuple[int, ...] = ()  # in each stage
    assessed: str = ""  # "cross-validated", "apparent", or "as given" where nothing was chosen
    performance: dict[str, SavedEstimate] = field(default_factory=dict)

    def __post_init__(self) -> None:
        k, rows = len(self.stages), self.utility or ()
        if self.split not in self.stages[1:] or len(self.prevalence) != k or len(self.subjects) not in (0, k):
            raise InputError("The stages, the split, the prevalences and the subjects do not agree.")
        if len(rows) != len(self.actions or ()) or any(len(row) != k for row in rows):
            raise InputError("The utilities need a row for each action and a column for each stage.")
        if not (
            0 < self.r < inf and 0 < self.level < 1 and all(0 <= share <= 1 for share in self.prevalence)
        ):
            raise InputError(
                "r must be positive, and the level and the prevalences must lie between 0 and 1."
            )

    @classmethod
    def of(cls, cohort: Cohort, setting: Setting) -> Self:
        """The part that all the rules of a study share."""
        return cls(
            stage_column=cohort.stage,
            stages=tuple(setting.stages),
            split=setting.stages[setting.split],
            missing=_codes(cohort.options.get("missing", ())),
            keep=_codes(cohort.options.get("keep", ())),
            prevalence=tuple(setting.rho.tolist()),
            prevalence_given=setting.subjects_behind_rho is None,
            r=float(setting.r),
            actions=tuple(setting.results) if setting.matrix_given else None,
            utility=tuple(map(tuple, setting.utility.tolist())) if setting.matrix_given else None,
            harm=float(setting.harm),
            level=setting.level,
        )

    def reading(self, given: dict[str, object]) -> dict[str, object]:
        """Options for reading new subjects, with the study's codes unless these options contradict them."""
        missing, keep = (set(_codes(given.get(name) or ())) for name in ("missing", "keep"))
        if given.get("keep") is True:
            return given | {"missing": sorted(missing | set(self.missing)), "keep": True}
        return given | {
            "missing": sorted(missing | set(self.missing) - keep),
            "keep": sorted(keep | set(self.keep) - missing),
        }


def _codes(given: Iterable[object] | object) -> tuple[str, ...]:
    return () if given is True else tuple(sorted(map(shown, missing_keys(given))))
