"""The subjects of a study."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from inspect import signature
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nbsym.data.arrays import Groups, Integers
from nbsym.data.categories import Column
from nbsym.data.design import Design, design_of
from nbsym.data.options import one_or_many
from nbsym.data.readers.frames import mapping_dataset
from nbsym.data.readers.subjects import read_subjects
from nbsym.data.rows import Rows
from nbsym.data.sorting import Sorted
from nbsym.data.spelling import label_text, quoted, quoted_list
from nbsym.data.stages import MAX_LABELS, LabelOrder
from nbsym.errors import InputError, suggestion


class Cohort(Rows):
    """Subjects with their true stages, their measurements and the way in which they were sampled.

    - `data`: a file, a pandas, polars or Arrow table, or a dict of columns. `stage` names the true stages.
    - `order`: stage labels from disease-free to most severe; an inner list pools labels.
    - `missing`: codes that mean missing. `keep`: values such as 999 that look like such a code and are not, or
      True for all.
    - `levels`: for each column of text results, its labels from the lowest to the highest.
    - `weights`, `cluster`, `survey_strata`: columns of sampling weights, of clusters, and of the strata in
      which the clusters nest.
    - `where`: for each column, the value or values that a subject must have. The other rows stay in the design.
    - `sheet`, `decimal`, `encoding`, `column_names`: a workbook's sheet; and a text file's decimal mark, its
      encoding, and its columns' names if it has no header.
    - `needs`: other columns that must be there, which helps to find the header or the sheet.

    The subjects are the rows that meet `where`, have a stage and weigh more than 0.

    >>> import nbsym
    >>> data = {"dx": ["no", "yes", "no", None], "grade": ["low", "high", "mid", "low"]}
    >>> study = nbsym.Cohort(data, stage="dx", order=["no", "yes"], levels={"grade": ["low", "mid", "high"]})
    >>> study
    <Cohort of 3 subjects: no 2, yes 1>
    >>> study.numbers("grade")
    array([0., 2., 1.])
    """

    stages: list[str]
    codes: NDArray[np.int8]  # each subject's position in `stages`
    design: Design | None = None  # None for independent subjects of equal weight

    def __init__(
        self,
        data: Any,
        stage: str,
        order: LabelOrder | None = None,
        missing: Collection[object] = (),
        *,
        levels: Mapping[str, LabelOrder] | None = None,
        weights: str | None = None,
        cluster: str | None = None,
        survey_strata: str | None = None,
        where: Mapping[str, Any] | None = None,
        keep: Collection[object] | bool = (),
        sheet: str | int | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        column_names: Sequence[str] | None = None,
        needs: Sequence[str] = (),
    ) -> None:
        self.options = _given({name: value for name, value in locals().items() if name in OPTIONS})
        conditions = _conditions(where)
        sampling = {"weights": weights, "cluster": cluster, "survey_strata": survey_strata}
        roles = [stage, *_column_names(sampling), *conditions]
        whole = read_subjects(
            data, [*roles, *needs], sheet=sheet, decimal=decimal, encoding=encoding, column_names=column_names
        )
        everyone = Rows(whole, missing=missing, keep=keep, levels=levels)
        in_domain = np.flatnonzero(everyone.among(conditions)) if conditions else None
        if in_domain is not None and not len(in_domain):
            raise InputError(f"No row meets all the conditions on {quoted_list(conditions)}; leave one out.")
        super().__init__(
            whole if in_domain is None else whole.take(in_domain), missing=missing, keep=keep, levels=levels
        )
        self._whole, self._roles = whole, [self.name_of(column) for column in roles]
        self._sorted: dict[str, Sorted] = {}
        self.stage = self._roles[0]
        staging = self.dataset.stages(stage, order=order, missing=self._missing)
        self.stages, self.codes = staging.labels, staging.codes
        staged = self.codes >= 0
        if any(column is not None for column in sampling.values()):
            self.design = _design(everyone, sampling, in_domain, staged)
        self._keep_subjects(staged)

    def _keep_subjects(self, staged: NDArray[np.bool_]) -> None:
        used = staged if self.design is None else staged & (self.design.weights > 0)
        with_stage, with_weight = int(np.count_nonzero(staged)), int(np.count_nonzero(used))
        self.left_out = {
            "where": len(self._whole) - len(staged),
            "stage": len(staged) - with_stage,
            "weight": with_stage - with_weight,
        }
        if not used.all():
            self._narrow(np.flatnonzero(used))
        if self.left_out["weight"] and not self.sizes.all():
            raise InputError(
                f"Every subject in stage {quoted(self.stages[self.sizes.argmin()])} has weight 0."
            )

    @classmethod
    def of(cls, data: Any, stage: str | None = None, needs: Sequence[str] = (), **options: Any) -> "Cohort":
        """`data` itself if it is a cohort, and otherwise the cohort that is read from it."""
        for name in options.keys() - OPTIONS:
            raise InputError(f"There is no option {name!r}.{suggestion(name, OPTIONS)}")
        if not isinstance(data, Cohort):
            if stage is None:
                raise InputError("Name the column of true stages with stage=, or pass an nbsym.Cohort.")
            return cls(data, stage, needs=needs, **options)
        if stage is not None and str(stage) != data.stage:
            options["stage"] = stage
        if again := _given(options):
            raise InputError(f"The data are a Cohort already, so give {', '.join(again)} to nbsym.Cohort.")
        data.dataset.load(needs)
        return data

    @classmethod
    def from_arrays(cls, columns: Mapping[str, Any], stages: Any, **options: Any) -> "Cohort":
        """From a list, an array or a Series for each column; so too for weights, cluster and survey_strata."""
        table = dict(columns)
        for role, values in {"stage": stages, **{role: options.get(role) for role in _SAMPLING}}.items():
            if role == "stage" or values is not None:
                name = "stages" if role == "stage" else role
                while name in table:
                    name += "_"
                table[name], options[role] = values, name
        return cls(table, **options)

    @classmethod
    def from_codes(
        cls,
        columns: Mapping[str, Any],
        codes: NDArray[Any],
        stages: Sequence[str],
        design: Design | None = None,
    ) -> "Cohort":
        """From arrays that are known to be sound: floats, and each subject's position in `stages`."""
        cohort = cls.__new__(cls)
        cohort._whole = mapping_dataset(columns)
        Rows.__init__(cohort, cohort._whole)
        cohort._parsed = {(name, None): Column(name, values) for name, values in columns.items()}
        cohort.stages, cohort.codes = list(stages), codes.astype(np.int8, copy=False)
        cohort.stage, cohort.options, cohort._roles, cohort._sorted = "stage", {}, [], {}
        cohort.design = design
        cohort.left_out = dict.fromkeys(("where", "stage", "weight"), 0)
        return cohort

    def __repr__(self) -> str:
        sizes = ", ".join(f"{stage} {size:,}" for stage, size in zip(self.stages, self.sizes, strict=True))
        return f"<Cohort of {len(self):,} subjects: {sizes}>"

    @property
    def k(self) -> int:
        return len(self.stages)

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        """The number of subjects in each stage."""
        return np.array([np.count_nonzero(self.codes == stage) for stage in range(self.k)])

    @property
    def weights(self) -> NDArray[np.float64] | None:
        return self.design.weights if self.design and self.design.weighted else None

    @property
    def totals(self) -> NDArray[np.float64]:
        """The weight of each stage."""
        totals = self.sizes if self.weights is None else np.bincount(self.codes, self.weights, self.k)
        return totals.astype(np.float64)

    def sorted(self, column: str) -> Sorted:
        name = self.name_of(column)
        if name not in self._sorted:
            self._sorted[name] = Sorted(self.numbers(name), self.codes, self.k)
        return self._sorted[name]

    def sorted_weights(self, marker: Sorted) -> Groups | None:
        """The sampling weight of each value of `marker.groups`."""
        return None if self.weights is None else [self.weights[rows] for rows in marker.rows]

    def cells(self, results: Integers) -> NDArray[np.intp]:
        """Each subject's place in a flat table of results by stages, whose first row is for the result -1."""
        return (results.astype(np.intp) + 1) * self.k + self.codes

    def markers(self, columns: str | Iterable[str] | None = None) -> tuple[list[str], list[str]]:
        """The markers' names as the table spells them, and the identifiers that were passed over.

        By default they are all the columns of numbers or levels that have no other role.
        """
        identifiers: list[str] = []
        if columns is None:
            usable = {*self.dataset.numeric_names(), *self._levels} - set(self._roles)
            names = [name for name in self.names if name in usable]
            numeric = [name for name in names if name not in self._levels]
            identifiers = self._whole.identifiers(numeric, self._missing)
            names = [name for name in names if name not in identifiers]
        else:
            names = list(dict.fromkeys(map(self.name_of, one_or_many(columns))))
        if not names:
            passed = f" Taken for identifiers: {quoted_list(identifiers)}." if identifiers else ""
            raise InputError(
                "Name at least one numeric marker with --marker (markers= in Python); "
                f"the columns are {quoted_list(self.names)}.{passed}"
            )
        if self._roles and self.stage in names:
            raise InputError(
                f"{quoted(self.stage)} is the stage, so it cannot also be a marker. Name another column."
            )
        return names, identifiers

    def groups(self, by: str) -> dict[str, Self]:
        """The domain of each value of a column. A subject who lacks a value is in none."""
        column = self.categories(by)
        present = np.unique(column.values[~np.isnan(column.values)]).astype(int)
        if column.name == self.stage or not 2 <= len(present) <= MAX_LABELS:
            found = "is the stage" if column.name == self.stage else f"has {len(present):,}"
            raise InputError(
                f"--by needs a column with 2 to {MAX_LABELS} groups of subjects; {quoted(column.name)} {found}."
            )
        return {(column.levels or ())[at]: self.subset(column.values == at) for at in present}

    def require_two_clusters(self, first_diseased: int) -> None:
        """A rate among subjects of a single cluster would seem to have no error at all."""
        if self.design is None or not self.design.clustered:
            return
        diseased = self.codes >= first_diseased
        for stages, side in (
            (self.stages[:first_diseased], ~diseased),
            (self.stages[first_diseased:], diseased),
        ):
            if side.any() and not np.ptp(self.design.clusters[side]):
                raise InputError(
                    f"The subjects in stage {quoted_list(stages)} all lie in one cluster, and a variance needs "
                    "at least two. Take in more clusters, or leave out --cluster to draw conclusions about this one "
                    "alone."
                )

    def split_at(self, first_diseased: int) -> Self:
        """The same subjects in two stages: those before this position, and the rest."""
        if self.k == 2:
            return self
        pooled = self._copy()
        pooled.stages = ["|".join(self.stages[:first_diseased]), "|".join(self.stages[first_diseased:])]
        pooled.codes = (self.codes >= first_diseased).view(np.int8)
        return pooled

    def _copy(self) -> Self:
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self), _sorted={})
        vars(twin).pop("sizes", None)
        return twin

    def _narrow(self, rows: NDArray[Any]) -> None:
        super()._narrow(rows)
        self.codes = self.codes[rows]
        self.design = self.design and self.design.subset(rows)


OPTIONS = [name for name in signature(Cohort).parameters if name not in ("data", "needs")]
_SAMPLING = ("weights", "cluster", "survey_strata")


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in options.items()
        if value is not None and not (isinstance(value, tuple | list | dict) and not value)
    }


def _column_names(sampling: Mapping[str, Any]) -> list[str]:
    for role, column in sampling.items():
        if not isinstance(column, str | int | None):
            raise InputError(f"{role} must be the name of a column; got a {type(column).__name__}.")
    return [column for column in sampling.values() if column is not None]


def _conditions(where: Mapping[str, Any] | None) -> dict[str, list[str]]:
    if not isinstance(where, Mapping | None):
        raise InputError(f"where must be like {{'site': 'A'}} or {{'site': ['A', 'B']}}; got {where!r}.")
    return {
        str(column): [""] if values is None else list(map(label_text, one_or_many(values)))
        for column, values in (where or {}).items()
    }


def _design(
    everyone: Rows, sampling: Mapping[str, Any], in_domain: NDArray[np.intp] | None, staged: NDArray[np.bool_]
) -> Design:
    """The design of all the rows, with the weights and clusters of those in the domain."""
    used = staged
    if in_domain is not None:
        used = np.zeros(len(everyone), bool)
        used[in_domain] = staged
    weights, cluster, strata = (sampling[role] for role in _SAMPLING)
    design = design_of(
        None if weights is None else Column(everyone.name_of(weights), everyone.dataset.numbers(weights)),
        None if cluster is None else everyone.identities(cluster),
        None if strata is None else everyone.categories(strata),
        used,
        everyone.place,
    )
    return design if in_domain is None else design.subset(in_domain)
