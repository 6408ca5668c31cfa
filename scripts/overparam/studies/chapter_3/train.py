"""Figure 3.1: SGD at its best step size, and ridge regression at its best penalty."""

from functools import lru_cache

import numpy as np
import pandas as pd
from torch import Tensor

from overparam.linear.problem import power_law
from overparam.linear.ridge import Design, draw_design
from overparam.linear.sgd import RiskWeights
from overparam.linear.simulation import simulate_sgd
from overparam.linear.tuning import best, penalty_grid, step_size_grid, tail_average, tuned_ridge
from overparam.numerics.seeding import seed_from

SAMPLES = [round(10 * 2 ** (k / 2)) for k in range(60)]


def tuned_sgd(
    *,
    dimension: int,
    spectrum_decay: float,
    target_decay: float,
    noise_variance: float,
    n_sgd: int,
    step_sizes: int,
    runs: int,
    seed: int,
) -> pd.DataFrame:
    """One row: the tuned step size, its exact risk, and the mean risk of simulated runs."""
    lam, w_star = power_law(dimension, spectrum_decay), power_law(dimension, target_decay)
    grid, weights = _sweep(dimension, spectrum_decay, n_sgd, step_sizes)
    tuned = best(grid, weights.risk(w_star, noise_variance))
    simulated = simulate_sgd(
        lam,
        w_star,
        noise_variance=noise_variance,
        step_size=tuned.value,
        burn_in=n_sgd // 2,
        steps=n_sgd - n_sgd // 2,
        runs=runs,
        seed=seed_from("tuned_sgd", spectrum_decay, target_decay, n_sgd, seed),
    )
    row = {
        "step_size": tuned.value,
        "step_size_at_edge": tuned.at_edge,
        "sgd_risk": tuned.risk,
        "simulated_risk": simulated.mean(),
        "simulated_risk_error": simulated.std(ddof=1) / runs**0.5,
    }
    return pd.DataFrame([row])


@lru_cache(maxsize=1)
def _sweep(dimension: int, decay: float, n: int, points: int) -> tuple[Tensor, RiskWeights]:
    """Shared by the runs of one job that differ only in w*."""
    lam = power_law(dimension, decay)
    grid = step_size_grid(lam, points)
    return grid, tail_average(lam, grid, n)


def ridge_curve(
    *,
    dimension: int,
    spectrum_decay: float,
    target_decay: float,
    noise_variance: float,
    max_samples: int,
    penalties: int,
    runs: int,
    seed: int,
) -> pd.DataFrame:
    """One row per sample size: the tuned penalty, and its risk with a standard error."""
    lam, w_star = power_law(dimension, spectrum_decay), power_law(dimension, target_decay)
    grid, rows = penalty_grid(lam, penalties), []
    for n, designs in _designs(dimension, spectrum_decay, max_samples, runs, seed).items():
        rows.append((n, *tuned_ridge(designs, lam, w_star[None], noise_variance, grid)))
    return pd.DataFrame(rows, columns=["samples", "penalty", "risk", "at_edge", "standard_error"])


@lru_cache(maxsize=1)
def _designs(
    dimension: int, decay: float, max_samples: int, runs: int, seed: int
) -> dict[int, list[Design]]:
    """Shared by the runs of one job that differ only in w*."""
    lam, designs = power_law(dimension, decay), {}
    for n in (n for n in SAMPLES if n <= max_samples):
        draws = np.random.default_rng(seed_from("tuned_ridge", decay, n, seed))
        designs[n] = [draw_design(lam, n, draws) for _ in range(runs)]
    return designs
