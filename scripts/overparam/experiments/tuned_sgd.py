"""Figure 3.1: tail-averaged SGD at its best step size, exact and simulated."""

from functools import lru_cache

import pandas as pd
from torch import Tensor

from overparam.linear.problem import power_law
from overparam.linear.sgd import RiskWeights
from overparam.linear.simulation import simulate_sgd
from overparam.linear.tuning import best, step_size_grid, tail_average
from overparam.seeding import seed_from


def run(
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
