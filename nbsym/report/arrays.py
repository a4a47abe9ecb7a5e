"""How a manuscript's own arrays were matched to the data."""

from nbsym.algebra.model import Model
from nbsym.algebra.roles import STANDARD, roles_of


def arrays_read(model: Model) -> list[str]:
    roles = roles_of(model)
    if roles == STANDARD or roles.doubt or roles.stage_axis is None:
        return []
    result, stage = roles.result[0], roles.stage[0]
    said = []
    if roles.table is not None:
        meaning = (
            f"{'number' if roles.holds_counts else 'share'} of subjects with result {{}} and stage {{}}"
            if roles.is_joint
            else "rate of result {} at stage {}"
        )
        said.append(f"{roles.cell(result, stage)} is taken as the {meaning.format(result, stage)}")
    if roles.prevalences is not None:
        said.append(f"{roles.share(stage)} is taken as the prevalence of stage {stage}")
    return [f"In the manuscript, {' and '.join(said)}, counting from {roles.first}."]
