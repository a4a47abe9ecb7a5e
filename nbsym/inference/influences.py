"""How fast quantities move with the subjects behind a table: the slopes of the delta method."""

import numpy as np

from nbsym.data.arrays import Counts, Floats
from nbsym.data.setting import Quantities, Setting
from nbsym.rules.rule import rates


def influences(tau: Floats, setting: Setting, names: Quantities, **changed: Floats) -> tuple[Floats, Floats]:
    """How fast each quantity moves as a column of tau, or rho, shifts towards one of its cells.

    The shapes are (names, ..., results, k) and (names, ..., k).
    """
    results, stages = tau.shape[-2:]
    cells = results * stages
    d_tau = np.zeros((*tau.shape[:-2], cells + stages, results, stages))
    for cell, (result, stage) in enumerate(np.ndindex(results, stages)):
        d_tau[..., cell, :, stage] = np.eye(results)[result] - tau[..., stage]
    d_rho = np.vstack([np.zeros((cells, stages)), np.eye(stages) - setting.rho])
    by_direction = {name: np.expand_dims(value, -2 if name == "q" else -1) for name, value in changed.items()}
    slopes = setting.slopes(tau[..., None, :, :], names, d_tau, d_rho, **by_direction)
    slopes = np.broadcast_to(slopes, (*slopes.shape[:-1], cells + stages))
    return slopes[..., :cells].reshape(*slopes.shape[:-1], results, stages), slopes[..., cells:]


def centred(in_tau: Floats, tau: Floats) -> Floats:
    """Less each column's mean under `tau`."""
    return in_tau - (in_tau * tau).sum(axis=-2, keepdims=True)


def per_subject(in_tau: Floats, totals: Counts) -> Floats:
    """That of one subject of weight 1 in each cell of `totals`, after a first row for those who have no result."""
    in_cells = centred(in_tau, rates(totals)) / totals.sum(axis=-2, keepdims=True)
    return np.insert(in_cells, 0, 0.0, axis=-2)
