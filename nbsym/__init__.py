"""Net benefit of diagnostic tests for diseases with k ordered stages."""

from importlib import import_module
from typing import TYPE_CHECKING

from nbsym.errors import InputError

__version__ = "0.1.0"

# Loaded on first use, so that `nbsym --help` does not wait for SymPy and pandas.
_MODULE_OF = {
    "formula": "formulas",
    "derive": "formulas",
    "latex": "formulas",
    "matrix": "formulas",
    "export": "formulas",
    "document": "formulas",
    "parse": "formulas",
    "quantities": "formulas",
    "substitute_test": "formulas",
    "gradient": "formulas",
    "delta_variance": "formulas",
    "utility_model": "utility_models",
    "kernel": "compiling",
    "prove": "proving",
    "check": "checking",
    "verify": "verifying",
    "cutpoints": "cutting",
    "evaluate": "evaluating",
    "evaluate_table": "evaluating_tables",
    "vus": "volumes",
    "roc": "roc_curves",
    "roc_study": "roc_studies",
    "decision_curve": "decision_curves",
    "sample_size": "sample_sizes",
    "simulate": "simulating",
    "reproduce": "reproducing",
    "demo": "demonstrating",
    "example": "examples",
}
__all__ = ["InputError", *_MODULE_OF]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'nbsym' has no attribute {name!r}")
        return getattr(import_module(f"nbsym.workflows.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
