"""Distributions written as text, such as "normal(0, 1)"."""

import re
from collections.abc import Callable
from inspect import signature
from math import exp
from typing import Any

from scipy import stats

from nbsym.data.checks import number
from nbsym.errors import InputError, require_choice

# The parameters are the textbook's. SciPy's second positional one is usually a location instead.
FAMILIES: dict[str, Callable[..., Any]] = {
    "normal": lambda mean, sd: stats.norm(mean, sd),
    "lognormal": lambda meanlog, sdlog: stats.lognorm(sdlog, scale=exp(meanlog)),
    "gamma": lambda shape, scale: stats.gamma(shape, scale=scale),
    "exponential": lambda mean: stats.expon(scale=mean),
    "weibull": lambda shape, scale: stats.weibull_min(shape, scale=scale),
    "logistic": lambda location, scale: stats.logistic(location, scale),
    "t": lambda df, location, scale: stats.t(df, location, scale),
    "uniform": lambda low, high: stats.uniform(low, high - low),
    "beta": lambda a, b: stats.beta(a, b),
    "binomial": lambda size, probability: stats.binom(int(size) if size % 1 == 0 else size, probability),
    "poisson": lambda mean: stats.poisson(mean),
}


def distribution(source: Any) -> Any:
    """The frozen scipy.stats distribution that a text names; anything else is returned as it is."""
    if not isinstance(source, str):
        return source
    written = re.fullmatch(r"\s*(\w+)\s*\(([^()]*)\)\s*", source)
    if not written:
        raise InputError(f"{source!r} is not a distribution. Write it like normal(0, 1).")
    family, arguments = written[1].lower(), written[2].split(",")
    require_choice("The distribution", family, FAMILIES)
    parameters = list(signature(FAMILIES[family]).parameters)
    if len(arguments) != len(parameters):
        raise InputError(f"{source!r} has the wrong parameters. Write {family}({', '.join(parameters)}).")
    values = [number(f"{name} in {source!r}", text) for name, text in zip(parameters, arguments, strict=True)]
    try:
        return FAMILIES[family](*values)
    except OverflowError:
        raise InputError(f"The parameters of {source!r} are too large.") from None
