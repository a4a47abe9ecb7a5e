"""The summary of an evaluation: what is said first, and what is kept for those who ask."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from nbsym.data.setting import Setting
from nbsym.inference.findings import Findings
from nbsym.report.evaluation.answer import answer
from nbsym.report.evaluation.boundaries import at_each_boundary, boundary_tables
from nbsym.report.evaluation.brevity import abridged
from nbsym.report.evaluation.charts import charts
from nbsym.report.evaluation.comparisons import comparison_tables
from nbsym.report.evaluation.groups import group_cautions, group_finding, group_tables
from nbsym.report.evaluation.kinds import describe
from nbsym.report.evaluation.markers import noted
from nbsym.report.evaluation.methods import choices, methods
from nbsym.report.evaluation.notes import cautions, remarks
from nbsym.report.evaluation.risk_curves import risk_curves
from nbsym.report.evaluation.slider_rates import sliders
from nbsym.report.evaluation.supplement import supplement
from nbsym.report.evaluation.tables import (
    asked_table,
    at_cuts_table,
    ranking_table,
    rules_table,
    subjects_table,
    targets_table,
)
from nbsym.report.summary import Basis, Summary, Table
from nbsym.report.wording.phrases import named_or_counted
from nbsym.report.wording.setting import assumptions, hint, question
from nbsym.report.wording.stages import boundary_name

_RULES_PRINTED = 3
_PAIRS_UNFOLDED = 10
_OF_A_BOUNDARY = ("sensitivity", "specificity", "rnb_rule_in", "rnb_rule_out", "gplr", "gnlr")
_OF_A_MATRIX = ("expected_utility", "eu_no_test", "eu_perfect", "relative_utility")


def evaluation_summary(found: Findings) -> Summary:
    described = {marker.name: describe(marker) for marker in noted(found)}
    own_tables = _joined(one.tables for one in described.values())
    own_charts = {name: chart for one in described.values() for name, chart in one.charts.items()}
    at_boundaries = at_each_boundary(found)
    boundaries, groups = boundary_tables(found, at_boundaries), group_tables(found)
    curve_tables, curve_charts = risk_curves(found)
    tables = {
        "ranking": ranking_table(found),
        "at-cuts": at_cuts_table(found),
        **own_tables,
        "asked": asked_table(found),
        "targets": targets_table(found),
        **groups,
        **boundaries,
        **comparison_tables(found),
        **curve_tables,
        "subjects": subjects_table(found),
        "rules": rules_table(found),
        **supplement(found, at_boundaries),
    }
    summary = Summary(
        _title(found),
        question=[*found.choices, *_question(found)],
        hint=hint(found.setting),
        rules=[f"{name}: {one.rule}." for name, one in described.items() if one.rule][:_RULES_PRINTED],
        finding=[*answer(found), *group_finding(found)],
        tables={name: table for name, table in tables.items() if table.columns},
        notes=[*cautions(found), *group_cautions(found)],
        details=[*choices(found), *remarks(found)],
        charts=charts(found) | curve_charts | own_charts,
        lead_chart=_lead_chart(found),
        sections={
            "Subjects": ["subjects"],
            "Rules": ["rules"],
            "Accuracy": [
                "at-cuts",
                *own_tables,
                "asked",
                "targets",
                *boundaries,
                "consequences",
                *own_charts,
            ],
            "Decision curve": list(dict.fromkeys(["decision-curve", "usefulness", *curve_charts])),
            "Comparisons": ["comparisons", "curve-differences"] * (len(found.comparisons) <= _PAIRS_UNFOLDED),
            "Groups": list(groups),
        },
        sliders=partial(sliders, found),
        basis=_basis(found.setting),
        methods=methods(found),
        rerun=found.rerun,
    )
    return abridged(summary, len(found.ranking))


def _lead_chart(found: Findings) -> str:
    """The ranking of many markers; or else the leading rule as a picture, where it has cuts to show."""
    best = found.leader
    if len(found.ranking) > 2:
        return "forest"
    return (
        f"distribution-{best.name}" if best.groups is not None and describe(best).cuts else "decision-curve"
    )


def _basis(setting: Setting) -> Basis:
    """The catalogue is written for the first boundary. Any other is the two-stage case, with the stages pooled."""
    if setting.split > 1 and not setting.matrix_given:
        return Basis(_OF_A_BOUNDARY + _OF_A_MATRIX, 2)
    names = _OF_A_BOUNDARY + _OF_A_MATRIX if setting.split == 1 else _OF_A_MATRIX
    return Basis(names, len(setting.stages), len(setting.results))


def _joined(parts: Iterable[Mapping[str, Table]]) -> dict[str, Table]:
    """Tables of the same name become one."""
    joined: dict[str, Table] = {}
    for name, table in (pair for part in parts for pair in part.items()):
        joined[name] = replace(table, rows=[*joined[name].rows, *table.rows]) if name in joined else table
    return joined


def _title(found: Findings) -> str:
    names = named_or_counted(found.ranking, "marker")
    return found.title or f"Net benefit of {names} for {boundary_name(found.setting)}"


def _question(found: Findings) -> list[str]:
    sample = found.sample
    sizes, options = (sample.sizes, sample.options) if sample else (found.leader.n, {})
    return [
        question(found.setting, sizes, options.get("where")),
        assumptions(found.setting, weighted=bool(options.get("weights"))),
    ]
