"""Slow, plain computations that the rest of nbsym is checked against.

Nothing here shares code or closed forms with the other layers, so agreement with them is evidence.
"""

from .cut_search import BestCuts, best_cuts_by_search
from .quadrature import classification_by_quadrature
from .table import quantities
from .volume import vus_by_enumeration

__all__ = [
    "BestCuts",
    "best_cuts_by_search",
    "classification_by_quadrature",
    "quantities",
    "vus_by_enumeration",
]
