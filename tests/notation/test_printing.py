import pytest
import sympy

import nbsym
from nbsym.notation.escaping import escape
from nbsym.notation.text import to_text


@pytest.mark.parametrize(
    ("name", "k", "expected"),
    [
        ("fp", None, r"\rho_0 (1 - \tau_{00})"),
        (
            "eu_rule_in",
            3,
            r"r \rho_0 \tau_{00} + \rho_1 (\tau_{11} + \tau_{21}) + \rho_2 (\tau_{12} + \tau_{22})",
        ),
        ("nb_rule_in", 2, r"\rho_1 \tau_{11} - r \rho_0 (1 - \tau_{00})"),
        (
            "rnb_rule_in",
            None,
            r"\sum_{i=1}^{k-1} W_i \sum_{j=1}^{k-1} \tau_{ji} - \frac{r (1 - \tau_{00})}{O}",
        ),
        ("rnb_rule_out", None, r"\tau_{00} - \frac{1}{r \rho_0} \sum_{i=1}^{k-1} \rho_i \tau_{0i}"),
        ("tau[1,11] - tau[11,1] + tau[k-1,0]", None, r"\tau_{1,11} - \tau_{11,1} + \tau_{k-1,0}"),
        (
            "fn*r + 1 - tp <= rnb_rule_in**2",
            None,
            r"\mathrm{FN} \, r + 1 - \mathrm{TP} \le (\mathrm{RNB}^{RI})^{2}",
        ),
        ("Sum(rho[i], (i, 1, k-1))*r", None, r"\left( \sum_{i=1}^{k-1} \rho_i \right) r"),
        ("Sum(rho[i], (i, 1, k-1))", 3, r"\rho_1 + \rho_2"),
    ],
)
def test_latex_is_written_as_in_a_paper(name, k, expected):
    assert nbsym.latex(name, k) == expected


def test_sympys_order_of_terms_is_put_right():
    assert to_text(nbsym.parse("-fp*r + tp")) == "tp - r*fp"
    assert to_text(nbsym.parse("(1 - tau[0,0])*rho[0]*r")) == "r*rho[0]*(1 - tau[0, 0])"
    assert to_text(nbsym.parse("rho[10] + rho[2] + rho[9]")) == "rho[2] + rho[9] + rho[10]"


def test_symbols_can_be_renamed():
    renamed = {"tau": "p", "rho": r"\pi", "r": "λ", "eu_rule_in": "U"}
    printed = nbsym.latex("eu_rule_in", 2, symbols=renamed, left_side=True)
    assert printed == r"U = \lambda \pi_0 p_{00} + \pi_1 p_{11}"
    assert nbsym.latex("specificity", symbols={"tau": "p_A"}) == "{p_A}_{00}"


@pytest.mark.parametrize(
    ("symbols", "cause"),
    [
        ({"taus": "p"}, "Did you mean 'tau'"),
        ({"tau": "{p"}, "matched braces"),
        ({"tau": "p", "rho": "p"}, "both"),
    ],
)
def test_a_bad_renaming_is_refused(symbols, cause):
    with pytest.raises(nbsym.InputError, match=cause):
        nbsym.latex("tn", symbols=symbols)


def test_matrices_have_labelled_axes():
    rows = nbsym.latex("yield", 2).splitlines()
    assert rows[1].startswith(" & D = 0 & D = 1")
    assert rows[3] == r"T = 1 & \rho_0 \tau_{10} & \rho_1 \tau_{11}"
    assert nbsym.latex(nbsym.matrix("yield", 2)) == nbsym.latex("yield", 2)
    assert r"T = k - 1 & \tau_{k-1,0} & \tau_{k-1,1} & \cdots & \tau_{k-1,k-1}" in nbsym.latex(
        "classification"
    )


def test_long_formulas_break_unless_told_not_to():
    assert nbsym.latex("ppv", 8).startswith(r"\begin{aligned}")
    assert "\n" not in nbsym.latex("ppv", 8, width=None)


def test_functions_outside_the_notation_fall_back_on_sympy():
    assert nbsym.latex(sympy.sin(nbsym.parse("tau[0,1]"))) == r"\sin{\left(\tau_{01} \right)}"


def test_markup_in_text_is_escaped():
    assert escape("Aβ_42 & <b>50%") == r"A\ensuremath{\beta}\_42 \& \ensuremath{<}b\ensuremath{>}50\%"
    assert escape("a---b") == "a-{}-{}-b"
    assert escape(r"\input{é}") == r"\textbackslash{}input\{\'{e}\}"
