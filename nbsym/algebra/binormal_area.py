"""The variance of the area under a binormal ROC curve."""

from functools import cache

from sympy import Expr, Matrix, S, Symbol, diag, erf, exp, expand, pi, sqrt, symbols

kappa = Symbol("kappa", positive=True)  # controls for each case
a_1, a_2 = symbols("a_1 a_2", real=True)  # each test's distance between the means, in standard deviations
c_0, c_1 = symbols("c_0 c_1", real=True)  # the tests' correlation among controls, and among cases


def _linearised(a: Expr) -> tuple[Matrix, Matrix]:
    """The area's gradient in the intercept and slope of a binormal curve, and their Jacobian in the moments.

    Both are taken where the two groups have standard deviation 1 and their means lie `a` apart.
    """
    moments = mean_0, sd_0, mean_1, sd_1 = symbols("mean_0 sd_0 mean_1 sd_1")
    curve = intercept, slope = symbols("intercept slope")
    area = (1 + erf(intercept / sqrt(2 * (1 + slope**2)))) / 2
    gradient = Matrix([area]).jacobian(curve).xreplace({intercept: a, slope: 1})
    jacobian = Matrix([(mean_1 - mean_0) / sd_1, sd_0 / sd_1]).jacobian(moments)
    return gradient, jacobian.xreplace(dict(zip(moments, (0, 1, a, 1), strict=True)))


def _moment_covariance(among_controls: Expr, among_cases: Expr) -> Matrix:
    """Between two tests' sample means and standard deviations in normal data, times the number of cases."""
    return diag(among_controls / kappa, among_controls**2 / (2 * kappa), among_cases, among_cases**2 / 2)


def _factored(product: Matrix, first: Expr, second: Expr) -> Expr:
    scale = exp(-(first**2 + second**2) / 4) / (32 * pi)
    return scale * expand(product[0] / scale).collect(kappa)


@cache
def area_covariance() -> Expr:
    """The delta-method covariance of two areas from the same subjects, times the number of cases."""
    first, second = (gradient * jacobian for gradient, jacobian in map(_linearised, (a_1, a_2)))
    return _factored(first * _moment_covariance(c_0, c_1) * second.T, a_1, a_2)


@cache
def area_variance() -> Expr:
    """Obuchowski's variance function, which takes the intercept and the slope to be uncorrelated.

    That makes it larger than the covariance of a test with itself: a margin for ratings and unequal spreads.
    """
    gradient, jacobian = _linearised(a_1)
    of_curve = jacobian * _moment_covariance(S.One, S.One) * jacobian.T
    return _factored(gradient * diag(*of_curve.diagonal()) * gradient.T, a_1, a_1)
