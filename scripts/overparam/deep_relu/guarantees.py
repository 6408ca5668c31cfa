"""The formulas of Theorems 5.3.3 to 5.3.5, with every hidden constant and logarithm set to 1."""

import math
from typing import NamedTuple

from overparam.numerics.arguments import count, non_negative, positive, require


class Guarantee(NamedTuple):
    """GD at `step_size` reaches `loss` within `iterations`."""

    step_size: float
    iterations: float
    loss: float


def gd_guarantee(*, layers: int, width: int, radius: float, ntrf_loss: float) -> Guarantee:
    """Theorem 5.3.3: a step of 1 / (L m) reaches 3 eps_NTRF within L^2 R^2 / eps_NTRF steps."""
    L, m, R = count("layers", layers, 2), count("width", width, 1), positive("radius", radius)
    return Guarantee(1 / (L * m), (L * R) ** 2 / positive("ntrf_loss", ntrf_loss), 3 * ntrf_loss)


def gd_error_bound(
    *, train_loss: float, layers: int, width: int, radius: float, samples: int, delta: float
) -> float:
    """Theorem 5.3.4: GD's test error, with probability 1 - `delta`.

    error <= 2 train_loss + sqrt(log(1 / delta) / n)
    + min(4^L L^2 R sqrt(m / n), L^1.5 R / sqrt(n) + L^(11/3) R^(4/3) / m^(1/6))
    """
    L, m, R = count("layers", layers, 2), count("width", width, 1), positive("radius", radius)
    n = count("samples", samples, 1)
    narrow = 4**L * L**2 * R * math.sqrt(m / n)
    wide = L**1.5 * R / math.sqrt(n) + L ** (11 / 3) * R ** (4 / 3) / m ** (1 / 6)
    confidence = math.sqrt(math.log(1 / _probability(delta)) / n)
    return 2 * non_negative("train_loss", train_loss) + min(narrow, wide) + confidence


def sgd_error_bound(
    *, ntrf_loss: float, layers: int, radius: float, samples: int, delta: float
) -> float:
    """Theorem 5.3.5: online SGD's expected test error, with probability 1 - `delta`.

    error <= 8 (L^2 R^2 + log(2 / delta)) / n + 24 eps_NTRF
    """
    L, R, n = count("layers", layers, 2), positive("radius", radius), count("samples", samples, 1)
    statistical = 8 * ((L * R) ** 2 + math.log(2 / _probability(delta))) / n
    return statistical + 24 * non_negative("ntrf_loss", ntrf_loss)


def _probability(delta: float) -> float:
    require(0 < delta < 1, f"delta must be between 0 and 1, not {delta}")
    return delta
