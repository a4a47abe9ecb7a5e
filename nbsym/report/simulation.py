"""A simulation study in words, tables and figures."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from nbsym import __version__
from nbsym.inference.intervals import wilson_interval
from nbsym.inference.sampling import critical_value
from nbsym.inference.simulation import SimulatedStudies
from nbsym.report.figures.forest import plot_forest
from nbsym.report.summary import Cell, Chart, Estimate, Rounded, Summary, Table
from nbsym.report.wording.numbers import level_name
from nbsym.report.wording.quantities import in_sentence, plain_name
from nbsym.report.wording.stages import diseased

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FACTORS = ("scenario", "sizes", "prevalence", "method", "criterion")
_MEASURES = {"bias": "Bias", "rmse": "RMSE", "coverage": "Coverage"}
_Record = Mapping[str, Any]


def _factors(study: SimulatedStudies, *, varying: bool) -> list[str]:
    return [name for name in _FACTORS if (len({str(row[name]) for row in study.rows}) > 1) == varying]


def _leading(study: SimulatedStudies) -> list[_Record]:
    """The rows of the first quantity."""
    return [row for row in study.rows if row["quantity"] == study.rows[0]["quantity"]]


def simulation_summary(study: SimulatedStudies) -> Summary:
    quantity = in_sentence(study.rows[0]["quantity"])
    fixed = [
        f"{name} {_shown(study.rows[0][name])}"
        for name in _factors(study, varying=False)
        if study.rows[0][name]
    ]
    ratios = ", ".join(dict.fromkeys(f"{row['r']:.4g}" for row in study.rows))
    choices = [
        f"{study.n_studies:,} studies for each design, {study.n_resamples:,} fits in each, seed {study.seed}.",
        f"r = {ratios}, {'as given' if study.setting.r_given else 'the prior odds'}. "
        f"Disease means {diseased(study.setting)}.",
        *([f"In every design: {'; '.join(fixed)}."] if fixed else []),
        *([] if study.prevalence_given else ["Prevalence: in proportion to the stage sizes."]),
    ]
    short = min(row["studies"] for row in study.rows)
    notes = []
    if short < study.n_studies:
        notes.append(
            "Bias and RMSE leave out studies with an infinite or undefined value; some rows rest on only "
            f"{short:,}. JSON and the exported table `all` give each row's count."
        )
    error_bars = "with 95% Monte Carlo intervals."
    charts = {
        "bias": Chart(f"Bias of {quantity}, {error_bars}", partial(_plot, study, "bias", 0)),
        "coverage": Chart(
            f"Coverage for {quantity}, {error_bars}", partial(_plot, study, "coverage", study.setting.level)
        ),
    }
    methods = (
        f"Each design was simulated {study.n_studies:,} times (seed {study.seed}) with nbsym {__version__}. "
        f"Estimates and {level_name(study.setting.level)} intervals were compared with the exact value, "
        "under the generating distributions, "
        "at the cut-points that the simulated study chose; cut-points were compared with the population's "
        "optimal ones."
    )
    return Summary(
        "Simulation study",
        finding=_finding(study),
        tables=_tables(study),
        choices=choices,
        notes=notes,
        charts=charts,
        methods=methods,
        rerun=study.rerun,
    )


def _finding(study: SimulatedStudies) -> list[str]:
    def span(measure: str, estimator: str, form: str) -> str:
        values = [row[measure] for row in _leading(study) if row["estimator"] == estimator]
        return " to ".join(dict.fromkeys(format(end, form) for end in (min(values), max(values))))

    validated = (
        f" and the validated value by {span('bias', 'validated', '+.3f')}" if study.n_resamples else ""
    )
    quantity = in_sentence(study.rows[0]["quantity"])
    return [
        f"On average the apparent {quantity} is off by {span('bias', 'apparent', '+.3f')}{validated}. "
        f"Its {level_name(study.setting.level)} interval covers the truth in "
        f"{span('coverage', 'apparent', '.0%')} of studies."
    ]


def _tables(study: SimulatedStudies) -> dict[str, Table]:
    keys = [*_factors(study, varying=True), "quantity", "estimator"]
    measures = [name + suffix for name in _MEASURES for suffix in ("", "_mcse")]
    columns = [*(key.capitalize() for key in keys), "Truth"]
    columns += [title + suffix for title in _MEASURES.values() for suffix in ("", " SE")]
    rows = [
        (*(_shown(row[key]) for key in keys), *(round(row[name], 4) for name in ("truth", *measures)))
        for row in study.rows
    ]
    note = "Truth is the mean exact value at each study's own cuts, or the best cut. SE is the Monte Carlo error."
    everything = [
        [_shown(value) if isinstance(value, list) else value for value in row.values()] for row in study.rows
    ]
    return {
        "performance": Table("Performance", columns, rows, note, printed=0),
        "overview": _overview(study),
        "all": Table("All measures", list(study.rows[0]), everything, printed=0, exported_only=True),
    }


def _design(study: SimulatedStudies) -> list[str]:
    """The factors that tell the designs apart."""
    return [name for name in _factors(study, varying=True) if name != "prevalence" or study.prevalence_given]


def _with_error(row: _Record, measure: str) -> Estimate:
    value, z = row[measure], critical_value(0.95)
    if measure != "coverage":
        margin = z * row[f"{measure}_mcse"]
        return Estimate(value, value - margin, value + margin)
    # The standard error is 0 where a few studies all cover the truth.
    return Estimate(value, *wilson_interval(value, row["studies"], z), percent=True)


def _overview(study: SimulatedStudies) -> Table:
    keys = [*_design(study), "estimator"]
    rows: list[tuple[Cell, ...]] = [
        (
            *(_shown(row[key]) for key in keys),
            Rounded(row["truth"], round(row["truth"], 3)),
            _with_error(row, "bias"),
            Rounded(row["rmse"], round(row["rmse"], 3)),
            _with_error(row, "coverage"),
        )
        for row in _leading(study)
    ]
    title = f"{plain_name(study.rows[0]['quantity'])}, with 95% Monte Carlo intervals"
    return Table(title, [*map(str.capitalize, keys), "Truth", *_MEASURES.values()], rows)


def _plot(study: SimulatedStudies, measure: str, reference: float, ax: "Axes") -> None:
    rows = [row for row in _leading(study) if measure == "bias" or row["estimator"] == "apparent"]
    keys = [*_design(study), *(["estimator"] if measure == "bias" else [])] or ["method"]
    estimates = [(", ".join(_shown(row[key]) for key in keys), _with_error(row, measure)) for row in rows]
    plot_forest(
        estimates, ax, xlabel=f"{_MEASURES[measure]}: {in_sentence(rows[0]['quantity'])}", reference=reference
    )


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return "/".join(str(part) if isinstance(part, int) else f"{part:.3g}" for part in value)
    return str(value)
