"""Figure 3.1: ridge regression at its best penalty, over sample sizes."""

from functools import lru_cache

import numpy as np
import pandas as pd

from overparam.linear.problem import power_law
from overparam.linear.ridge import Design, draw_design
from overparam.linear.tuning import penalty_grid, tuned_ridge
from overparam.seeding import seed_from

SAMPLES = [round(10 * 2 ** (k / 2)) for k in range(60)]


def run(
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
