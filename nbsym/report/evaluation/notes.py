"""Cautions about an evaluation's data, the gravest first."""

from itertools import combinations
from math import isnan

from nbsym.inference.comparison import FEW_SUBJECTS
from nbsym.inference.findings import Findings
from nbsym.inference.marker_results import MarkerResult
from nbsym.report.evaluation.kinds import describe
from nbsym.report.evaluation.markers import noted
from nbsym.report.wording.numbers import percent
from nbsym.report.wording.phrases import counted, listed
from nbsym.report.wording.quantities import ACCURACY, GAIN, in_sentence
from nbsym.report.wording.sample import rows_left_out
from nbsym.report.wording.stages import any_of

_FEW_CLUSTERS = 20
_DOMINANT_CLUSTER = 0.5  # of a stage


def cautions(found: Findings) -> list[str]:
    markers = noted(found)
    notes = [*found.notes, *_subjects_left_out(found), *scarcity(found), *_markers_left_out(found)]
    notes += _on_ranking(found) if found.plan else _on_tables(found)
    return notes + [note for marker in markers for note in (*describe(marker).notes, *_undefined(marker))]


def worse_than_chance(marker: MarkerResult) -> str:
    if marker.value("sensitivity") + marker.value("specificity") > 1 - 1e-9:
        return ""
    stages, results = (" < ".join(labels) for labels in (marker.setting.stages, marker.setting.results))
    return (
        f"Read with the stages {stages} and the results {results}, "
        f"the table {marker.name!r} is positive more often without disease than with it."
    )


def _subjects_left_out(found: Findings) -> list[str]:
    parts = rows_left_out(found.sample, ("stage", "weight"))
    for place, marker in enumerate(marker for marker in noted(found) if marker.missing):
        subjects = f"{marker.missing:,}" if place else counted(marker.missing, "subject")
        parts.append(f"{subjects} without {marker.name}")
    return [f"Left out: {listed(parts, most=5)}."] if parts else []


def scarcity(found: Findings) -> list[str]:
    fewest: dict[str, int] = {}
    for marker in noted(found):
        for stage, size in zip(found.stages, () if marker.n is None else marker.n.tolist(), strict=False):
            if size < fewest.get(stage, FEW_SUBJECTS):
                fewest[stage] = size
    notes = []
    if fewest:
        sizes = listed(
            (f"{size} in {any_of([stage], found.setting)}" for stage, size in fewest.items()), most=4
        )
        notes.append(f"Few subjects (only {sizes}), so the results are unsteady.")
        if 1 in fewest.values() and found.leader.assessment.resampled:
            notes[-1] += " A lone subject is never held out, so that stage is not validated."
    if found.sample and 0 < (found.sample.clusters or 0) < _FEW_CLUSTERS:
        notes.append(f"With only {found.sample.clusters} clusters, the intervals are rough.")
    largest = found.sample.largest_clusters if found.sample else None
    if largest is not None and largest.max() > _DOMINANT_CLUSTER:
        stage = any_of([found.stages[largest.argmax()]], found.setting)
        notes.append(f"One cluster holds {percent(largest.max())} of {stage}, so the intervals are rough.")
    return notes


def _markers_left_out(found: Findings) -> list[str]:
    notes = [f"Left out as identifiers: {listed(found.identifiers)}."] if found.identifiers else []
    if found.unusable:
        name, reason = next(iter(found.unusable.items()))
        count, names = len(found.unusable), listed(found.unusable)
        which = "For example, " if count > 1 else ""
        notes.append(f"Markers left out: {count:,} ({names}). {which}{name!r} {reason}")
    return notes


def _on_ranking(found: Findings) -> list[str]:
    notes = [
        f"{first} and {second} are not compared: in some stage no subject has both"
        + (
            ", or a target cannot be met in those who do."
            if found.markers[first].targets or found.markers[second].targets
            else "."
        )
        for first, second in found.uncompared
    ]
    notes += [
        f"{listed(circle)} beat each other in a circle, so their own values rank them."
        for circle in found.circles
    ]
    overtaken = [
        (above.name, below.name)
        for above, below in combinations(noted(found), 2)
        if above.value(GAIN) < below.value(GAIN) - 1e-9
    ]
    if overtaken:
        notes.append(
            "{} ranks above {} with a smaller gain of its own: ranks follow the subjects who have both.".format(
                *overtaken[0]
            )
        )
    return notes


def _on_tables(found: Findings) -> list[str]:
    setting = found.setting
    notes = [
        f"{reading} Check that both run from mildest to most severe."
        for reading in filter(None, map(worse_than_chance, noted(found)))
    ]
    if len(setting.results) > len(setting.stages) == 2 and not setting.matrix_given:
        notes.append(
            f"Every result after {setting.results[0]} counts as positive. `nbsym roc` finds the best cut instead."
        )
    if not any(marker.intervals for marker in found.markers.values()):
        notes.append("Without the stage sizes (--sizes) there are no intervals, and chance cannot be judged.")
    return notes


def _undefined(marker: MarkerResult) -> list[str]:
    shown = (GAIN, *ACCURACY, "gplr", "gnlr", *marker.setting.asked)
    undefined = [name for name in shown if name in marker.setting.names and isnan(marker.value(name))]
    if not undefined:
        return []
    cells = {"tp": "true positives", "fp": "false positives", "fn": "false negatives", "tn": "true negatives"}
    absent = [words for name, words in cells.items() if marker.value(name) == 0]
    reason = f", as there are no {' and no '.join(absent)}" if absent else ""
    verb = "is" if len(undefined) == 1 else "are"
    return [f"{marker.name}: {listed(map(in_sentence, undefined))} {verb} undefined (0/0){reason}."]


def remarks(found: Findings) -> list[str]:
    """On each marker, where they need no caution."""
    return [detail for marker in noted(found) for detail in describe(marker).details]
