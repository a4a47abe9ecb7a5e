import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from nbsym.cli import main

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The path of a file in ../shared, which holds other people's data; skips the test if it is absent."""

    def path_of(name):
        if not (SHARED / name).exists():
            pytest.skip(f"../shared/{name} is not part of the repository")
        return SHARED / name

    return path_of


@pytest.fixture(scope="session")
def program():
    """The path of an installed program; skips the test if there is none."""

    def path_of(name):
        return shutil.which(name) or pytest.skip(f"{name} is not installed")

    return path_of


@pytest.fixture(scope="session")
def cli():
    """Runs `nbsym ARGUMENTS`; any exception that would reach the user as a traceback fails the test."""
    return lambda *arguments: CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)


@pytest.fixture
def faults(program):
    """The errors and overflows in compiling a LaTeX file."""

    def in_compiling(path):
        command = [program("pdflatex"), "-interaction=nonstopmode", "-draftmode", path.name]
        run = subprocess.run(command, cwd=path.parent, capture_output=True, check=False)
        log = path.with_suffix(".log").read_text(errors="replace").splitlines()
        return [run.returncode] * bool(run.returncode) + [
            line
            for line in log
            if line.startswith(("!", "Overfull", "Missing character", "LaTeX Warning: Float"))
        ]

    return in_compiling
