import pytest

import nbsym

PERFECT = "tau[b,d] := KroneckerDelta(b, d)"


@pytest.mark.parametrize(
    ("claim", "define"),
    [
        ("Sum(V[i], (i, 1, k-1)) == 1", "V[i] := rho[i]/Sum(rho[i], (i, 1, k-1))"),
        ("Sum(rho[j]*se[j], (j, 1, k-1)) == tp", "se[i] := Sum(tau[j,i], (j, 1, k-1))"),
        ("Sum(S, (i, 0, k-1)) == k*rho[i]", "S := rho[i]"),
        ("T[j,i] == tau[i,j]", "T[i,j] := tau[j,i]"),
        ("Sum(W[i], (i, 0, k-1)) == 1/rho[0]", "W[i] := rho[i]/rho[0]"),
        ("W[i] <= 1", "W[j] := rho[j]/(1 - rho[0])"),
        ("W[1] == 5", ["W[1] := 5", "W[i] := rho[i]/prevalence"]),
        ("oos == r*O", "O := rho[0]/prevalence"),
        ("Sum(Z[i], (i, 1, k-1)) == 1/rho[1] - 1", ["Z[1] := rho[0]/rho[1]", "Z[i] := rho[i]/rho[1]"]),
        ("x[0] == 3", ["x[0] := x[1] + 1", "x[1] := 2"]),
        ("m == 2", ["m := 1", "m := m + 1"]),
        ("rnb_rule_in == rnb_rule_out", {"r": "prior_odds"}),
        ("rnb_rule_in == 1", PERFECT),
        ("nb_random == 0", "tau[b,d] = q[b]"),
        ("W[1] == 1/(k - 1)", "rho[d] := 1/k"),
    ],
)
def test_a_definition_makes_the_claim_true(claim, define):
    assert nbsym.prove(claim, define=define).summary == "proved for every k >= 2"


def test_a_definition_keeps_its_denominator():
    assert nbsym.prove("m == 1", define="m := youden/youden").conditions


def test_a_witness_gives_no_value_to_a_defined_utility():
    witness = nbsym.prove("expected_utility == 0", define="u[0,0] := 0").witness
    assert set(witness) == {"tau", "rho", "u[0, 1]", "u[1, 0]", "u[1, 1]"}


@pytest.mark.parametrize(
    ("define", "message"),
    [
        ("r := oos", "depends on r itself"),
        (["a := c", "c := a"], "depends on c itself"),
        ("a[i] := a[i-1] + 1", "itself"),
        ("a + 1 := 2", "gives a formula a name"),
        ("a", "name := formula"),
        ("k := 3", "cannot be defined"),
        ("a[i+1] := 2", "single letter or one position"),
        ("tau[0,0] := 1/2", "assume tau"),
        (["a0 := r", *(f"a{n + 1} := a{n}*a{n} + a{n}" for n in range(40))], "more than 20,000 parts"),
    ],
)
def test_bad_definitions(define, message):
    with pytest.raises(nbsym.InputError, match=message):
        nbsym.prove("r > 0", define=define)


def test_a_verdict_lists_the_definitions_that_it_used_and_names_its_denominator():
    verdict = nbsym.prove("ratio*gap == tp", define=["gap := tp - fp", "ratio := tp/gap", "spare := fn"])
    assert [str(definition.lhs) for definition in verdict.definitions] == ["gap", "ratio"]
    assert "Provided that gap != 0." in str(verdict)
