"""How a marker's subjects or table were read."""

from nbsym.inference.roc.markers import Marker
from nbsym.inference.roc.subject_marker import SubjectMarker
from nbsym.inference.roc.table_marker import TableMarker
from nbsym.inference.sample_description import SampleDescription
from nbsym.report.wording.phrases import counted, listed
from nbsym.report.wording.sample import design_in_words


def reading_choices(marker: Marker) -> list[str]:
    if not isinstance(marker, TableMarker):
        return []
    said = [f"Strata of {marker.name}, from the lowest to the highest: {listed(marker.levels or ())}."]
    if marker.empty:
        said.append(f"Empty strata are left out: {listed(marker.empty)}.")
    if not marker.holds_counts:
        said.append("The table holds rates, so there are no intervals.")
    return said


def reading_notes(marker: Marker) -> list[str]:
    if isinstance(marker, TableMarker):
        return list(marker.notes)
    return (
        [f"Left out for lack of {marker.name}: {counted(marker.missing, 'subject')}."]
        if marker.missing
        else []
    )


def design_in_methods(marker: Marker) -> str:
    design = design_in_words(SampleDescription.of(marker.cohort)) if isinstance(marker, SubjectMarker) else ""
    return f"Estimates allow for {design}, and variances are design-based (linearised)." if design else ""
