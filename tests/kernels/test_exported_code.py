import inspect
import json
import subprocess

import numpy as np
import pytest
from sympy import Symbol

import nbsym
from nbsym import reference
from nbsym.algebra.catalogue import CATALOGUE
from nbsym.notation.code import inputs_of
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


@pytest.mark.parametrize("k", [None, 4])
def test_exported_javascript_agrees_with_the_reference(k, program):
    given = json.dumps({name: np.asarray(value).tolist() for name, value in INPUTS.items()})
    calls = [
        f"{name}({', '.join(f'given.{each}' for each in inputs_of(Symbol(name)))})" for name in CATALOGUE
    ]
    source = nbsym.export(list(CATALOGUE), "javascript", k=k)
    source += f"const given = {given}; console.log(JSON.stringify([{', '.join(calls)}]));"
    printed = subprocess.run(
        [program("node")], input=source, capture_output=True, text=True, check=True
    ).stdout
    assert dict(zip(CATALOGUE, json.loads(printed), strict=True)) == pytest.approx(EXPECTED, rel=1e-9)


def test_r_knows_kronecker_deltas(program, tmp_path):
    source = nbsym.export({"second": "Sum(rho[d]*KroneckerDelta(d, 1), (d, 0, k-1))"}, "r")
    assert run_r(program, tmp_path, f"{source}\ncat(second(c(0.5, 0.3, 0.2)))") == [0.3]


def test_names_that_differ_in_a_greek_letter_stay_apart():
    functions = {}
    exec(nbsym.export({"Aβ": "r + 1", "Aγ": "r + 2"}, "python"), functions)
    assert (functions["Abeta"](1), functions["Agamma"](1)) == (2, 3)
    with pytest.raises(nbsym.InputError, match="would both be a_b"):
        nbsym.export({"a b": "r", "a-b": "2*r"}, "r")


@pytest.mark.parametrize("k", [None, 2])
def test_the_variance_of_a_maximum_is_exported(k, program, tmp_path):
    # Action 1 is best, so the quantity is -rho[0], whose variance is binomial.
    own = {"k": k, "define": ["u[b,d] := -Abs(b - d)", "u[0,1] := -3"]}
    variance = {"spread": nbsym.delta_variance("eu_no_test", prevalence="estimated", define=own["define"])}
    functions = {}
    exec(nbsym.export(variance, "python", **own), functions)
    assert functions["spread"]([0.6, 0.4], 10) == pytest.approx(0.024)
    source = nbsym.export(variance, "r", **own)
    assert run_r(program, tmp_path, f"{source}\ncat(spread(c(0.6, 0.4), 10))") == pytest.approx([0.024])
