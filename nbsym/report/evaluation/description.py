"""What each kind of rule has to say about itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from nbsym.report.summary import Chart, Table


@dataclass(frozen=True)
class Description:
    rule: str = ""  # how to get a patient's result, as a clause that follows the marker's name
    methods: str = ""  # how it was made, for the methods paragraph; markers with the same text share it
    cuts: Sequence[float] = ()  # as they are printed
    scale: str = ""  # what its values are, for an axis
    finding: Sequence[str] = ()  # if it ranks first, in place of the sentence on its accuracy
    notes: Sequence[str] = ()  # cautions
    details: Sequence[str] = ()  # remarks for the full text
    tables: Mapping[str, Table] = field(default_factory=dict)  # those of the same name are joined
    charts: Mapping[str, Chart] = field(default_factory=dict)
