"""Chapter 3's sample sizes and instances. Its theorems hide constants, and so do these."""

import math

import numpy as np
from numpy.typing import NDArray

from overparam.linear.problem import checked
from overparam.numerics.arguments import Array, count, positive, require

Instance = tuple[NDArray[np.float64], NDArray[np.float64]]


def ridge_sample_limit(sgd_samples: int) -> float:
    """N^2 / log^2 N: up to here ridge cannot match SGD, in Theorems 3.3.2 and 3.4.5."""
    return (count("sgd_samples", sgd_samples, 2) / math.log(sgd_samples)) ** 2


def one_hot_best_case(sgd_samples: int, *, noise_variance: float) -> Instance:
    """The spectrum and w* of Theorem 3.3.2 (section 3.6.4), its tail scaled to a trace of 1."""
    N = count("sgd_samples", sgd_samples, 2)
    top = math.log(N) / N**0.5
    return _spiked(top, (1 - top) / (N - 1), N, noise_variance)


def gaussian_best_case(sgd_samples: int, *, noise_variance: float) -> Instance:
    """The spectrum and w* of Theorem 3.4.5 (section 3.7.5), in N^2 dimensions."""
    N = count("sgd_samples", sgd_samples, 2)
    return _spiked(1, 1 / (N * math.log(N)), N**2, noise_variance)


def sufficient_sgd_samples(
    spectrum: Array, w_star: Array, *, noise_variance: float, ridge_samples: int
) -> float:
    """(1 + R^2) kappa log(a) N of Theorem 3.4.2: enough for SGD to rival ridge with N samples."""
    lam, w = _positive_definite(spectrum, w_star)
    N = count("ridge_samples", ridge_samples, 1)
    R2 = lam @ w**2 / positive("noise_variance", noise_variance)
    kappa = lam.sum() / (N * lam[min(N, len(lam)) - 1])
    a = kappa * math.sqrt(R2 * N)
    require(a > 1, f"the theorem needs a = kappa R sqrt(N) above 1, not {a:.3g}")
    return float((1 + R2) * kappa * math.log(a) * N)


def power_law_sgd_samples(
    ridge_samples: int, *, decay: float, rotation_invariant: bool = False
) -> float:
    """Enough samples for SGD on eigenvalues i^-`decay`, with `decay` at most 1.

    N log^2 N for any w* (Corollary 3.4.3), or N for a rotation-invariant one (Corollary 3.4.4).
    """
    require(0 <= decay <= 1, f"decay must be from 0 to 1, not {decay}")
    N = count("ridge_samples", ridge_samples, 2)
    return float(N) if rotation_invariant else N * math.log(N) ** 2


def head_condition(spectrum: Array, w_star: Array, *, ridge_samples: int) -> float:
    """The left side of Theorem 3.4.6's condition over its right. It must stay bounded in N."""
    lam, w = _positive_definite(spectrum, w_star)
    N = count("ridge_samples", ridge_samples, 2)
    require(w.any(), "w_star must not be zero")
    k_star = int((lam > lam.sum() / (N * math.log(N))).sum()) + 1
    return float(lam[k_star:N] @ w[k_star:N] ** 2 / (k_star * (lam @ w**2) / N))


def _spiked(top: float, rest: float, dimension: int, noise_variance: float) -> Instance:
    """One large eigenvalue that carries all of a signal as strong as the noise."""
    spectrum, w_star = np.full(dimension, rest), np.zeros(dimension)
    spectrum[0], w_star[0] = top, math.sqrt(positive("noise_variance", noise_variance) / top)
    return spectrum, w_star


def _positive_definite(spectrum: Array, w_star: Array) -> Instance:
    lam, w = checked(spectrum, w_star)
    require(lam.min() > 0, "Assumption 3.4.1 needs every eigenvalue above 0")
    order = lam.argsort(descending=True, stable=True)
    return lam[order].numpy(), w[order].numpy()
