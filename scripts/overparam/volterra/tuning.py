"""The step size and the momentum of torch.optim.SGD that minimise Psi.

torch averages the gradient of the squared error over a batch of B rows, and the paper sums that of
half the squared error. So gamma = 2 lr / B, and the mean squared error on n rows is 2 Psi / n.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from overparam.numerics.arguments import Array, array, count, require
from overparam.volterra.prediction import next_moments
from overparam.volterra.problem import thin_svd

MOST_STEPS = 100_000
MOMENTA = np.array([0, 0.3, 0.5, 0.65, 0.8, 0.87, 0.92, 0.95, 0.97, 0.98, 0.99, 0.995])
SHARES = np.geomspace(1e-6, 0.95, 16)  # Of the largest stable rate.
NARROWINGS = 2
BINS = 48  # The search merges nearly equal eigenvalues. The reported loss does not.
RANK = 1e-12  # A singular value below this share of the largest is zero.

Values = NDArray[Any]


class Tuned(NamedTuple):
    """Arguments of torch.optim.SGD, and the predicted mean squared error on all rows.

    `floor` is the least squares fit's. Above `largest_stable_lr`, the error grows at this momentum.
    """

    lr: float
    momentum: float
    nesterov: bool
    loss: float
    floor: float
    largest_stable_lr: float


class _Spectrum(NamedTuple):
    """Eigenvalues s of X^T X, each with twice its loss at w = 0, and the two sources of its noise.

    Psi takes the residual to be spread evenly over the rows, so both sources are s^2 / n.
    """

    s: Values
    start: Values
    by_floor: Values
    by_excess: Values
    floor: float


def tune(X: Array, y: Array, *, batch_size: int, steps: int) -> Tuned:
    """The best settings for torch.optim.SGD on mse_loss(X[batch] @ w, y[batch]), from w = 0.

    X and y are taken as given, and each step draws a fresh batch without replacement. Nothing is
    trained. Psi takes all rows to be alike, and would pick too bold a step where some stand out. So
    the search weights its noise by each row's leverage and residual. `loss` is Psi's own.
    """
    X, y = array("X", X, 2), array("y", y, 1, 2)
    require(y.numel() == len(y) == len(X), f"X has {len(X)} rows, but y has shape {(*y.shape,)}")
    require(X.any(), "X must not be empty or all zeros")
    batch_size, steps = count("batch_size", batch_size, 1), count("steps", steps, 1)
    require(batch_size <= len(X), f"batch_size {batch_size} is more than the {len(X)} rows")
    require(steps <= MOST_STEPS, f"steps must be at most {MOST_STEPS:,}, not {steps:,}")
    x_size, y_size = X.abs().max().item(), y.abs().max().item() or 1
    require(1e-100 < min(x_size, y_size) <= max(x_size, y_size) < 1e100, "rescale X and y first")
    (even, weighted), zeta = _spectra(X / x_size, y.flatten() / y_size), batch_size / len(X)

    found = [(*_search(_binned(weighted), zeta, steps, kind), kind) for kind in (False, True)]
    _, gamma, momentum, nesterov = min(found, key=lambda own: own[0] * (1 + 0.01 * own[3]))
    nesterov, to_lr = nesterov and momentum > 0, batch_size / 2 / x_size**2  # torch refuses 0.
    lr, delta = float(f"{gamma * to_lr:.3g}"), np.array([momentum])
    [excess] = _excess(even, np.array([lr / to_lr]), delta, nesterov, zeta, steps)
    [largest] = _largest_stable(weighted, delta, nesterov, zeta)
    to_error = 2 * y_size**2 / len(X)
    loss, floor = float(even.floor + excess) * to_error, even.floor * to_error
    return Tuned(lr, momentum, nesterov, loss, floor, float(largest) * to_lr)


def _spectra(X: Tensor, y: Tensor) -> tuple[_Spectrum, _Spectrum]:
    """Psi's, and one in which the floor's residual lies where it does and the rest by leverage."""
    U, singular, _ = (part.numpy() for part in thin_svd(X))
    seen = singular > RANK * singular.max()
    U, s = U[:, seen], singular[seen] ** 2
    target = U.T @ y.numpy()
    residuals, squares = (y.numpy() - U @ target) ** 2, np.square(U, out=U)
    even = _Spectrum(s, target**2, s**2 / len(X), s**2 / len(X), float(residuals.sum()) / 2)
    by_floor, by_excess = (s**2 * (w @ squares) / (w.sum() or 1) for w in (residuals, U.sum(1)))
    return even, even._replace(by_floor=by_floor, by_excess=by_excess)


def _binned(own: _Spectrum) -> _Spectrum:
    """The eigenvalues in bins of equal ratio. The largest sets the limit of stability: it stays."""
    if len(own.s) <= BINS:
        return own
    edges = np.geomspace(max(own.s.min(), 1e-8 * own.s.max()), own.s.max(), BINS)
    bins = np.unique(np.digitize(own.s, edges), return_inverse=True)[1]
    squares, total, start, by_floor, by_excess = (
        np.bincount(bins, w) for w in (own.s**2, own.s, own.start, own.by_floor, own.by_excess)
    )
    return _Spectrum(squares / total, start, by_floor, by_excess, own.floor)


def _search(own: _Spectrum, zeta: float, steps: int, nesterov: bool) -> tuple[float, float, float]:
    """The least excess, its gamma and its Delta, on a grid that narrows around its best point."""
    shares, momenta = SHARES, MOMENTA
    for _ in range(1 + NARROWINGS):
        gamma = np.outer(shares, _largest_stable(own, momenta, nesterov, zeta))
        excess = _excess(own, gamma.ravel(), np.tile(momenta, len(shares)), nesterov, zeta, steps)
        i, j = np.unravel_index(excess.argmin(), gamma.shape)
        best = float(excess.min()), float(gamma[i, j]), float(momenta[j])
        shares, momenta = shares[max(0, i - 1) : i + 2], momenta[max(0, j - 1) : j + 2]
        shares = np.geomspace(shares[0], shares[-1], 9)
        momenta = np.linspace(momenta[0], momenta[-1], 5).round(3)
    return best


def _excess(
    own: _Spectrum, gamma: Values, delta: Values, nesterov: bool, zeta: float, steps: int
) -> Values:
    """Psi less its floor after `steps`, for each pair. It follows the residuals' second moments."""
    r = 1 - np.outer(gamma, zeta * own.s)
    variance = zeta * (1 - zeta) * gamma**2
    steady, fed = (
        np.outer(variance, 2 * own.floor * own.by_floor),
        np.outer(variance, own.by_excess),
    )
    xx = xp = pp = np.tile(own.start, (len(gamma), 1))
    for _ in range(steps):
        kick = steady + fed * xx.sum(1, keepdims=True)
        xx, xp, pp = next_moments(xx, xp, pp, r, kick, delta[:, None], nesterov)
    return np.abs(xx.sum(1)) / 2


def _largest_stable(own: _Spectrum, delta: Values, nesterov: bool, zeta: float) -> Values:
    """For each Delta, the gamma at which a mode, or the noise that the loss feeds back, grows.

    A mode is an autoregression e' = a e + b e_previous + noise, whose stationary variance is known.
    """
    d = delta[:, None]
    low, high = np.zeros_like(d), (2 + 2 * d) / (1 + 2 * d * nesterov) / (zeta * own.s.max())
    for _ in range(50):
        r = 1 - (gamma := (low + high) / 2) * zeta * own.s
        a, b = (r * (1 + d), -r * d) if nesterov else (r + d, -d)
        contraction = gamma * zeta * own.s * (1 - b + a)  # (1 - b)^2 - a^2, without cancellation.
        variance = (1 - b) / ((1 + b) * contraction)
        if nesterov:  # The autoregression is u's, and x = (1 + Delta) u - Delta u_previous.
            variance = variance * (1 + 2 * d * (1 + d) * (1 - a / (1 - b)))
        feedback = gamma**2 * zeta * (1 - zeta) * (variance @ own.by_excess)[:, None]
        low, high = np.where(feedback < 1, gamma, low), np.where(feedback < 1, high, gamma)
    return low[:, 0]
