"""What every rule does: it is fitted to a cohort, and the fitted rule gives each subject a result."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from math import prod
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from nbsym.data.arrays import Counts, Flags, Floats, Integers
from nbsym.data.cohort import Cohort
from nbsym.data.rows import Rows
from nbsym.data.setting import Setting
from nbsym.data.sorting import Sorted
from nbsym.data.spelling import quoted_list
from nbsym.data.writing import write_atomically
from nbsym.errors import InputError
from nbsym.rules.development import Development
from nbsym.rules.grouping import possible_results
from nbsym.rules.records import to_record
from nbsym.rules.refits import Refitter
from nbsym.rules.search.linear import LinearCriterion
from nbsym.rules.targets import Target

FORMAT, VERSION = "nbsym rule", 1  # every later release must open the files of every version


class Unusable(InputError):
    """These subjects cannot be given this rule. A screen leaves the marker out, and goes on."""

    def __init__(self, marker: str, reason: str) -> None:
        super().__init__(marker, reason)
        self.marker, self.reason = marker, reason

    def __str__(self) -> str:
        return f"The marker {self.marker!r} {self.reason}"


class TargetUnmet(Unusable):
    """No cuts meet what was required. That is a finding, not a mistake, so other markers go on without it."""


def require_every_stage(marker: str, sizes: Sequence[int] | Integers, stages: Sequence[str]) -> None:
    for stage, size in zip(stages, sizes, strict=True):
        if not size:
            fix = (
                "Pool that stage with a neighbour in the order."
                if len(stages) > 2
                else "Both stages are needed."
            )
            raise Unusable(marker, f"has no values in stage {stage}. {fix}")


@dataclass(frozen=True)
class Fit:
    """A fitted rule, and how it classifies the subjects that it was fitted to."""

    counts: Integers  # (results, k)
    tau: Floats  # from the subjects, or from distributions fitted to them
    cuts: Floats | None = None
    higher: bool | None = None  # whether higher values mean a later stage
    plausible_cuts: Floats | None = None  # (cuts, 2): those not significantly worse; if None, bootstrapped
    tied: Mapping[int, list[float]] = field(default_factory=dict)  # other optimal values, by cut
    parameters: Mapping[str, Any] = field(default_factory=dict)
    totals: Floats | None = None  # `counts` with the sampling weights, if there are any
    rule: "FittedRule | None" = None  # None for a published table

    @classmethod
    def of(cls, rule: "FittedRule", cohort: Cohort, setting: Setting, **chosen: Any) -> "Fit":
        """The table of the rule's results. `chosen` are further fields."""
        results, count = rule.classify(cohort), len(setting.utility)
        counts = cross_table(results, cohort, count)
        totals = None if cohort.weights is None else cross_table(results, cohort, count, cohort.weights)
        require_every_stage(", ".join(rule.columns), counts.sum(axis=0), cohort.stages)
        return cls(counts, rates(counts if totals is None else totals), totals=totals, rule=rule, **chosen)

    @property
    def direction(self) -> str | None:
        return None if self.higher is None else "higher" if self.higher else "lower"

    @property
    def sizes(self) -> Integers:
        """The subjects in each stage."""
        return self.counts.sum(axis=0)

    @property
    def weighted_counts(self) -> Floats | Integers:
        return self.counts if self.totals is None else self.totals

    @property
    def observed_tau(self) -> Floats:
        """The rates among the subjects themselves, whatever `tau` was fitted to."""
        return rates(self.weighted_counts)

    @property
    def tied_cuts(self) -> list[list[float]]:
        return [] if self.cuts is None else [self.tied.get(cut, []) for cut in range(len(self.cuts))]

    @property
    def possible(self) -> Flags:
        """Which results the test can give at all."""
        if self.cuts is not None and len(self.cuts) + 1 == len(self.tau):
            return possible_results(self.cuts, bool(self.higher))
        given = self.tau.any(axis=1)  # a table lacks the results that it never gave, if two remain
        return given | (given.sum() == 1)

    def record(self) -> dict[str, Any]:
        names = ("direction", "cuts", "tied_cuts", "counts", "tau", "parameters")
        return {name: getattr(self, name) for name in names}


def cross_table(results: Integers, cohort: Cohort, count: int, weights: Floats | None = None) -> Counts:
    """The subjects, or their `weights`, by result and stage. Leading axes are for several rules; -1 is no result."""
    cells, shape = cohort.cells(results).reshape(-1, len(cohort)), (count + 1, cohort.k)
    tables = np.array([np.bincount(row, weights, prod(shape)) for row in cells])
    return tables.reshape(*results.shape[:-1], *shape)[..., 1:, :]


@np.errstate(invalid="ignore")
def rates(table: Floats | Integers) -> Floats:
    """Each column as shares of its sum."""
    return table / table.sum(axis=-2, keepdims=True)


class Rule(ABC):
    """A way to get results from columns. Subclasses are frozen dataclasses, whose fields are their options."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    # A rule without these fields has None for them.
    method: Any = None
    criterion: str | None = None
    require: str | None = None  # the claim that its cuts are to meet, or were chosen to
    levels: tuple[str, ...] | None = None  # of the text column that it cuts
    development: Development | None = None

    @property
    @abstractmethod
    def columns(self) -> Sequence[str]:
        """The columns that it reads."""

    @property
    def name(self) -> str:
        """What it is called, unless the user names it."""
        return " + ".join(self.columns)

    @property
    def learns(self) -> bool:
        """Whether anything is chosen from the subjects, so that it needs validation."""
        return True

    def inheriting(self, **options: Any) -> Self:
        """With the options of a whole run in those of its fields that are None."""
        unset = {part.name for part in fields(self) if getattr(self, part.name) is None}
        if self.method is not None and self.method != "kernel":
            unset.discard("bandwidth")  # that of the run is for the run's method
        return replace(self, **{name: options[name] for name in options.keys() & unset})

    def within(self, column: str) -> Self:
        """For a group of subjects who all have the same value in this column."""
        return self

    def judged_in(self, setting: Setting) -> Setting:
        """The setting, with a row of utilities for each of this rule's results."""
        return setting

    def maximises(self, setting: Setting) -> LinearCriterion | None:
        """The linear criterion that fitting maximises, if there is one. It gauges the rule's optimism."""
        return LinearCriterion(setting.utility)

    def targets(self, setting: Setting) -> list[Target]:
        """The claims that it is meant to meet."""
        return [] if self.require is None else [Target.read(self.require, setting)]

    def present(self, rows: Rows) -> Flags:
        """Which rows can be given a result."""
        return np.all(~np.isnan(rows.matrix(self.columns)), axis=0)

    @abstractmethod
    def fit(self, cohort: Cohort, setting: Setting) -> Fit:
        """`setting` is the one from `judged_in`. Subjects who are not `present` are left out."""

    def refitter(self, cohort: Cohort, setting: Setting) -> Refitter:
        """What fits it again to resamples of these subjects, who are all `present`. Threads may share it."""
        raise NotImplementedError("A rule that learns needs a refitter.")


@dataclass(frozen=True)
class FittedRule(Rule):
    """Holds all that was learnt, in plain fields, and nothing of any subject. Fitting it again changes nothing."""

    kind: ClassVar[str]  # its name in a saved file, which holds its fields
    if TYPE_CHECKING:

        @property
        def labels(self) -> Sequence[str]: ...  # of its results

    development: Development | None = field(default=None, kw_only=True, compare=False, repr=False)

    @property
    def name(self) -> str:
        return self.development.name if self.development else super().name

    @property
    def learns(self) -> bool:
        return False

    @abstractmethod
    def classify(self, rows: Rows) -> Integers:
        """Each row's position in `labels`, or -1 where a value is missing."""

    def marker(self, cohort: Cohort) -> Sorted | None:
        """The values that it cuts, if it cuts any."""
        return None

    @property
    def equal_is_above(self) -> bool:
        """Whether a value of `marker` that equals a cut gets the result of the larger values."""
        return True

    @property
    def cut_levels(self) -> list[str | None] | None:
        """If it cuts a text column, the first level past each cut; None where no level is."""
        return None

    def risks(self, cohort: Cohort) -> dict[int, Floats]:
        """If it acts on predicted probabilities: for a stage's position, each subject's risk of that or worse."""
        return {}

    def inheriting(self, **options: Any) -> Self:
        return self

    def judged_in(self, setting: Setting) -> Setting:
        if len(self.labels) != len(setting.utility):
            raise InputError(
                f"The rule has the results {quoted_list(self.labels)}, but the stages or the utilities give "
                f"{quoted_list(setting.results)}. Give a utility matrix with a row for each of the rule's results."
            )
        return setting

    def present(self, rows: Rows) -> Flags:
        return self.classify(rows) >= 0

    def fit(self, cohort: Cohort, setting: Setting) -> Fit:
        return Fit.of(self, cohort, setting)

    def predict(self, data: Any, **reading: Any) -> Any:
        """Each row's result, as a pandas Series of ordered labels; missing stays missing.

        `data` is a frame, a dict of columns, a file, the values of its one column, or a dict of one patient's values.
        `reading` has `Cohort`'s options for reading it.
        """
        from pandas import Categorical

        rows = self.rows_of(data, **reading)
        return rows.series(
            Categorical.from_codes(self.classify(rows), list(self.labels), ordered=True), "result"
        )

    def rows_of(self, data: Any, **reading: Any) -> Rows:
        """New patients, whose codes for a missing value are taken to include those of the rule's own study."""
        if len(self.columns) == 1 and (
            isinstance(data, list | tuple) or len(getattr(data, "shape", ())) == 1
        ):
            data = {self.columns[0]: data}
        elif _is_one_patient(data):
            data = {name: [value] for name, value in data.items()}
        return Rows.read(
            data, self.columns, **(self.development.reading(reading) if self.development else reading)
        )

    def save(self, path: str | PathLike[str]) -> Path:
        """Write it as JSON, which `nbsym.load_rule` reads. The file holds no subject's row and no code."""
        record = {"format": FORMAT, "format_version": VERSION, "kind": self.kind, **to_record(self)}
        record["development"] = record.pop("development")
        return write_atomically(
            check_rule_name(path), json.dumps(record, indent=2, ensure_ascii=False) + "\n"
        )


def _is_one_patient(data: Any) -> bool:
    """A dict of single values, or a row of a frame."""
    return hasattr(data, "items") and not any(
        hasattr(cell, "__len__") and not isinstance(cell, str) for _, cell in data.items()
    )


def check_rule_name(path: str | PathLike[str]) -> Path:
    """A rule does not know the files that it was made from, but none of those ends in .json."""
    if Path(path).suffix.lower() != ".json":
        raise InputError(f"A rule is saved as JSON, so its name must end in .json; got {str(path)!r}.")
    return Path(path)
