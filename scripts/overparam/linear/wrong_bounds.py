"""Chapter 2's bounds, each with one term missing or wrong. They are the controls of its claims.

The symbols are those of `bounds`.
"""

from torch import Tensor

from overparam.linear.bounds import Bound, _Terms


def wrong_upper_bounds(
    bound: Bound, lam: Tensor, w: Tensor, *, step_size: float, burn_in: int, steps: int
) -> dict[str, Bound]:
    """An upper bound without B, without its sampling term, and with V cut down to k* / N."""
    terms = _Terms(lam, w, 0, step_size, burn_in, steps)
    head_share = terms.k_star / steps / terms.noise_dimension
    return {
        "without_bias": bound._replace(effective_bias=0.0),
        "without_sampling": bound._replace(sampling=0.0),
        "without_tail": bound._replace(noise=bound.noise * head_share),
    }


def wrong_lower_bounds(
    bound: Bound, lam: Tensor, w: Tensor, *, step_size: float, burn_in: int, steps: int
) -> dict[str, Bound]:
    """A lower bound with d / N for V, with |w*|^2_H for B, and with another sampling term.

    That term is |w*|^2_{H, k*:} D / 10^4, as our copy of Theorem 2.2.11 prints it for beta = 1.
    """
    terms = _Terms(lam, w, 0, step_size, burn_in, steps)
    signal = lam * w**2
    beyond_head = signal[lam < 1 / (step_size * steps)].sum().item()
    every_dimension = len(lam) / steps / terms.noise_dimension
    return {
        "every_dimension": bound._replace(noise=bound.noise * every_dimension),
        "whole_signal": bound._replace(effective_bias=signal.sum().item() / 100),
        "as_printed": bound._replace(sampling=beyond_head * terms.dimension / 1e4),
    }
