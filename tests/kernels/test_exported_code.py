import inspect
import subprocess

import numpy as np
import pytest

import nbsym
from nbsym import reference
from nbsym.algebra.catalogue import CATALOGUE
from tests.kernels.test_kernel import random_inputs

INPUTS = random_inputs(np.random.default_rng(5), 4)
EXPECTED = {name: float(value) for name, value in reference.quantities(**INPUTS).items()}


@pytest.mark.parametrize("k", [None, 4])
def test_exported_python_agrees_with_the_reference(k):
    functions = {}
    exec(nbsym.export(list(CATALOGUE), "python", k=k), functions)
    values = {
        name: functions[name](
            **{given: INPUTS[given] for given in inspect.signature(functions[name]).parameters}
        )
        for name in CATALOGUE
    }
    assert values == pytest.approx(EXPECTED, rel=1e-9)


def run_r(program, tmp_path, source):
    script = tmp_path / "formulas.R"
    script.write_text(source)
    printed = subprocess.run([program("Rscript"), script], capture_output=True, text=True, check=True).stdout
    return [float(word) for word in printed.split()]


@pytest.mark.parametrize("k", [None, 4])
def test_exported_r_agrees_with_the_reference(k, program, tmp_path):
    def in_r(value):
        cells = f"c({', '.join(map(repr, np.ravel(value).tolist()))})"
        return f"matrix({cells}, 4, byrow = TRUE)" if np.ndim(value) == 2 else cells

    given = ", ".join(f"{name} = {in_r(value)}" for name, value in INPUTS.items())
    calls = [
        f"cat(format(do.call({name}, given[names(formals({name}))]), digits = 17), '')" for name in CATALOGUE
    ]
    source = "\n".join([nbsym.export(list(CATALOGUE), "r", k=k), f"given <- list({given})", *calls])
    assert dict(zip(CATALOGUE, run_r(program, tmp_path, source), strict=True)) == pytest.approx(
        EXPECTED, rel=1e-9
    )


def test_an_empty_sum_is_zero_in_r(program, tmp_path):
    source = nbsym.export({"late": "Sum(rho[i], (i, 3, k-1)) + 1/2"}, "r")
    assert run_r(program, tmp_path, f"{source}\ncat(late(c(0.5, 0.5)))") == [0.5]
