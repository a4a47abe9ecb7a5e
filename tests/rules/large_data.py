from contextlib import contextmanager

import pytest

from nbsym.rules.search import candidates, refining


@contextmanager
def searched_as_large(marks):
    """Any data start from a grid of this many candidates for each stage."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(candidates, "FULL_UP_TO", 0)
        for module in (candidates, refining):
            patch.setattr(module, "COARSE_CANDIDATES", marks)
        yield
