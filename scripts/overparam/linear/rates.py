"""The four spectra of Corollary 2.2.9, and the rate that it states for each."""

import math

import numpy as np
from numpy.typing import NDArray

from overparam.numerics.arguments import count, positive, require

CASES = ("two_level", "polynomial", "logarithmic", "exponential")


def example_spectrum(
    case: str, *, steps: int, dimension: int, r: float = 0.5, q: float = 1.5, beta: float = 2
) -> NDArray[np.float64]:
    """A spectrum of Corollary 2.2.9, cut at `dimension`.

    "two_level" has N^r eigenvalues of one size and N^q in all, for N = `steps`, and is never cut.
    "polynomial" is k^-(1 + r), "logarithmic" 1 / (k log^beta (k + 1)) and "exponential" e^-k.
    """
    _check(case, steps, r, q, beta)
    if case == "two_level":
        s, d = round(steps**r), round(steps**q)
        require(d > s, "the two-level spectrum needs steps^q above steps^r")
        return np.repeat([1 / s, 1 / (d - s)], [s, d - s])
    k = np.arange(1.0, count("dimension", dimension, 1) + 1)
    if case == "polynomial":
        return k ** -(1 + r)
    return 1 / (k * np.log(k + 1) ** beta) if case == "logarithmic" else np.exp(-k)


def example_rate(
    case: str, *, steps: int, r: float = 0.5, q: float = 1.5, beta: float = 2
) -> float:
    """The order of the excess risk in Corollary 2.2.9, without its hidden constant."""
    _check(case, steps, r, q, beta)
    N = steps
    return {
        "two_level": N ** (r - 1) + N ** (1 - q),
        "polynomial": N ** (-r / (1 + r)),
        "logarithmic": math.log(N) ** -beta,
        "exponential": math.log(N) / N,
    }[case]


def _check(case: str, steps: int, r: float, q: float, beta: float) -> None:
    require(case in CASES, f"case must be one of {', '.join(CASES)}, not {case!r}")
    count("steps", steps, 2)
    positive("r", r)
    require(case != "two_level" or r <= 1 <= q, "the two-level spectrum needs r <= 1 <= q")
    require(case != "logarithmic" or beta > 1, f"beta must be above 1, not {beta}")
