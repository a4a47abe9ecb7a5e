"""Net benefit of diagnostic tests for diseases with k ordered stages."""

import lazy_loader

__version__ = "0.3.0"

# The public names are in __init__.pyi. Each loads on first use, so `nbsym --help` does not wait for SymPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
