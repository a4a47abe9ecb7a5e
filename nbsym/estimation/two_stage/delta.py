"""The delta method at the 95% level, as the two-stage code calls it."""

from typing import Any

import numpy as np

from nbsym.data.arrays import Floats
from nbsym.data.setting import Quantities, Setting
from nbsym.inference.sampling import critical_value
from nbsym.inference.tables import Table

LEVEL = 0.95
Z = critical_value(LEVEL)


def standard_errors(
    tau: Floats, sizes: Any, setting: Setting, names: Quantities, **changed: Floats
) -> Floats:
    return Table(tau, sizes, np.ones(tau.shape[:-1], dtype=bool)).standard_errors(setting, names, **changed)
