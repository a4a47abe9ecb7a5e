import pytest

from nbsym import InputError, parse

SUM = "Sum(rho[i], (i, 1, k-1))"

READS_AS = {
    r"r\rho_0(1-\tau_{00})": "r*rho[0]*(1 - tau[0,0])",
    r"\tau_{ji} - \tau_{ij}": "tau[j,i] - tau[i,j]",
    r"\tau_{1,11} - \tau_{11,1} + \tau_{11}": "tau[1,11] - tau[11,1] + tau[1,1]",
    r"\tau_{0(k-1)} + \tau_{(k-1)0} + \tau_{k-1,\,k-2}": "tau[0,k-1] + tau[k-1,0] + tau[k-1,k-2]",
    r"\rho_{10} + \rho_{k-1} + \rho_{2i}": "rho[10] + rho[k-1] + rho[2*i]",
    r"\frac12 r + \dfrac{1}{r} + \tfrac\alpha2 + {a \over b}": "r/2 + 1/r + alpha/2 + a/b",
    r"0.25\rho_0 + .5 r^2 + 10^{-3}": "rho[0]/4 + r**2/2 + 1/1000",
    r"\left[ 1 - \bigl( r + \{a - b\} \bigr) \right] \times 2": "2*(1 - (r + a - b))",
    r"r\,\rho_0\;\tau_{00}\!~\ \cdot -1.": "-r*rho[0]*tau[0,0]",
    r"\rho_0^2 + \rho^2_1 + {\rho_2}^2 + {\tau}_{00}": "rho[0]**2 + rho[1]**2 + rho[2]**2 + tau[0,0]",
    r"\sum_{i=1}^{k-1} \rho_i - 1": f"{SUM} - 1",
    r"\sum\limits^{k-1}_{i=1} \rho_i / r": "Sum(rho[i]/r, (i, 1, k-1))",
    r"\rho_1 / \sum_{i=1}^{k-1} \rho_i": f"rho[1]/{SUM}",
    r"1/r \sum_{i \ge 1} \rho_i": f"{SUM}/r",
    r"\sum_{i>0} \rho_i + \sum_{1 \le i < k} \rho_i + \sum_{i \ne 0} \rho_i": f"3*{SUM}",
    r"\sum_{i=1,2,\ldots,k-1} \rho_i + \sum_{i \in \{1,\dots,k-1\}} \rho_i": f"2*{SUM}",
    r"\sum_d \sum_{b<d} \tau_{bd}": "Sum(tau[b,d], (b, 0, d-1), (d, 0, k-1))",
    r"\sum_d \sum_{b \neq d} \tau_{bd}": "Sum(Sum(tau[b,d], (b,0,d-1)) + Sum(tau[b,d], (b,d+1,k-1)), (d,0,k-1))",
    r"\sum_{b,d=0}^{k-1} u_{bd}": "Sum(u[b,d], (d, 0, k-1), (b, 0, k-1))",
    r"\sum_{\ell=1}^{k-1} \rho_\ell + \sum_{s=0}^2 c_s": "Sum(rho[ell], (ell, 1, k-1)) + Sum(c[s], (s, 0, 2))",
    r"\max_b u_{b0} + \min(r, 1)": "MaxOver(u[b,0], (b, 0, k-1)) + Min(r, 1)",
    r"|r - 1| + \left| a \right| + \sqrt{r} + \ln(r)": "Abs(r - 1) + Abs(a) + sqrt(r) + log(r)",
    r"E_U^{RI} + E^{RO}_{GU} + E_{L}^{\mathrm{RI}}": "eu_rule_in + eu_rule_out + el_rule_in",
    r"GRNB^{RO} + \mathrm{RNB^{RI}} + \text{NB}^\text{RI}": "rnb_rule_out + rnb_rule_in + nb_rule_in",
    r"GPLR + {\rm GNLR} + \operatorname{Se} + \mathrm{GNLR}_1": "gplr + gnlr + sensitivity + gnlr_stage1",
    r"TP - rFP + \text{rnb\_random} + r_{upper}": "tp - r*fp + rnb_random + r_upper",
    r"r_U O^{-1} + r_L^{RO} + r^{RO} + rO": "r/prior_odds + 2/r + r*prior_odds",
    r"E - E_\tau + r/O + \pi + I": "E - E_tau + r/prior_odds + pi + I",
    r"\hat\tau_{00} + \hat{p}_A + r^* + m_{RI}": "tau_hat[0,0] + p_hat_A + r__star + m_RI",
    r"c_{10} + n_{10} + n_9": "c[1,0] + n[10] + n[9]",
    r"r + \rho_1 + \rho_2 + \cdots + \rho_{k-1}": f"r + {SUM}",
    r"1 - \rho_1\tau_{0|1} - ... - \rho_{k-1}\tau_{0,k-1}": "1 + Sum(-rho[i]*tau[0,i], (i, 1, k-1))",
    r"FP \left( \frac{p}{1-p} \right) + r_U (r) + \tau_{00}^A": "fp*p/(1 - p) + r**2 + tau__A[0,0]",
    r"\frac{CB}{B}": "C",
    r"\newcommand{\s}[1]{\tau_{#1#1}} \def\p{\rho_0} \p \s0 + \s{1}": "rho[0]*tau[0,0] + tau[1,1]",
    r"\underbrace{r \rho_0}_{\text{harm}} + \textcolor{red}{\rho_1} \label{x}": "r*rho[0] + rho[1]",
    r"τ_{00} − ρ_{1} ≤ 1": "tau[0,0] - rho[1] <= 1",
    r"$\mathrm{RNB}^{RI} > 0 \iff r < r_{\mathrm{upper}}$,": "Equivalent(rnb_rule_in > 0, r < r_upper)",
    r"\[ 0 < r \leq 1 \Rightarrow r^2 \neq 2 \quad (4.3) \]": "Implies(0 < r <= 1, r**2 != 2)",
    r"r > 1 \text{ and } \rho_0 < 1": "And(r > 1, rho[0] < 1)",
    r"\begin{aligned} a &= \left( b \right. \\ &\quad \left. - c \right) \\ &= d \end{aligned}": "a == b - c == d",
}


@pytest.mark.parametrize(("latex", "plain"), READS_AS.items())
def test_latex_reads_as_the_plain_spelling(latex, plain):
    assert parse(latex) == parse(plain)


REFUSED = {
    r"\tau_{111}": "two ways",
    r"\tau_{k-1(k-1)}": "two ways",
    r"\rho_10": "braces around a script",
    r"r^23 \rho_0": "braces around a script",
    r"2\frac{1}{2}": r"Put \cdot",
    r"1\,000": r"Put \cdot",
    r"\rho_0 = 0,5": "cannot come here",
    r"\rho_1/r\rho_0": r"Use \frac",
    r"1/\rho_0(1-\tau_{00})": r"Use \frac",
    r"\sum_{i=1}^{k-1} 1 - \tau_{0i}": "ends before this term",
    r"\sum_i \rho_i": "range in full",
    r"\sum_{b<d} \tau_{bd}": "range in full",
    r"\sum_{i=1,3,\dots,k} \rho_i": "range in full",
    r"\sum_{k=1}^{3} \rho_k": "other than k",
    r"\sum \rho_i": "Give the range",
    r"\mathrm{RNB}^{RI}(r)": "function",
    r"\mathrm{NB}^{RI}(1 + r)": "function",
    r"F_0(c_1)": "function",
    r"r{1-\rho_0}": "Braces do not show",
    r"{1-\rho_0}^2": "Braces do not show",
    r"[1 - \rho_0)": "does not close",
    r"\rho_1 + \rho_3 + \dots + \rho_{k-1}": r"with \sum",
    r"\tau_{11} + \dots + \tau_{k-1,k-1}": r"with \sum",
    r"\rho_1 - \dots - \rho_{k-1}": r"with \sum",
    r"\rho_{k-1} + \dots + \rho_1": r"with \sum",
    r"\rho_1 + \dots": "ends too early",
    r"\rho_0 \approx 1": "can be checked",
    r"\rho_0 \pm 1": r"character 8: '\pm 1'",
    r"\int_0^1 x\,dx": r"character 1: '\int",
    r"\frac{\text{true positives}}{r}": "Words",
    r"\rho_0 = 1 \\ \rho_1 = 0": "one formula or claim at a time",
    r"\rho_0 = 1 \quad \rho_1 = 0": "one formula or claim at a time",
    r"\rho_0 = r (4.8)": "unclear",
    r"\rho_0 = 5% + 1": "comment",
    r"\tau + 1": "needs an index",
    r"\rho_{ij}": "takes 1 index",
    r"\frac{1}{": "closing }",
    r"\frac{1}{0}": "divides by zero",
    r"\rho_0 +": "ends too early",
    r"\def\a{\a\a} \a": "use itself",
    r"\def\a#1{#1#1#1#1#1#1#1#1} \a{\a{\a{\a{\a{\a{\a{\a{r}}}}}}}}": "tokens",
    r"9^{9^{9^{9}}}": "exponents",
    "{" * 500 + "r" + "}" * 500: "nested",
    r"\left(" * 500 + "r" + r"\right)" * 500: "nested",
    r"\sum_{i=1}^{k}" * 500 + "r": "nested",
    "\frac{1}{r}": "raw string",
}


@pytest.mark.parametrize(("latex", "cause"), REFUSED.items(), ids=range(len(REFUSED)))
def test_ambiguous_or_broken_latex_is_refused_with_its_cause(latex, cause):
    with pytest.raises(InputError) as refusal:
        parse(latex)
    assert cause in str(refusal.value)
