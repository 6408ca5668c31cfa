"""The exact risk of averaged SGD, beside Chapter 2's bounds and rates."""

from typing import Any

import pandas as pd

from overparam.linear import bounds
from overparam.linear.problem import power_law
from overparam.linear.rates import example_rate, example_spectrum
from overparam.linear.sgd import sgd_risk

LONGER = 4  # The factor by which the check on truncation lengthens the spectrum.


def risk_bounds(
    *,
    dimension: int,
    spectrum_decay: float,
    target_decay: float,
    noise_variance: float,
    burn_in: int,
    steps: int,
) -> pd.DataFrame:
    """One row for each part: the bias (without label noise), the variance, and their total."""
    lam, w_star = power_law(dimension, spectrum_decay), power_law(dimension, target_decay)
    gamma = 1 / (6 * lam.sum().item())
    common: dict[str, Any] = {"noise_variance": noise_variance, "steps": steps}
    timing: dict[str, Any] = {"step_size": gamma, "burn_in": burn_in}
    bias = sgd_risk(lam, w_star, **timing, noise_variance=0, steps=steps)
    variance = sgd_risk(lam, 0 * w_star, **timing, **common)
    if burn_in:
        found = {
            "lower": bounds.tail_lower_bound(lam, w_star, **timing, **common),
            "upper": bounds.tail_upper_bound(lam, w_star, **timing, **common),
        }
    else:
        found = {
            "lower": bounds.lower_bound(lam, w_star, step_size=gamma, **common),
            "upper": bounds.upper_bound(lam, w_star, step_size=gamma, **common),
            "large_step": bounds.large_step_bound(lam, w_star, **common),
            "crude": bounds.crude_bound(lam, w_star, **common),
        }
    rows = [
        {"part": part, "exact": exact, **{name: getattr(b, part) for name, b in found.items()}}
        for part, exact in (("bias", bias), ("variance", variance), ("total", bias + variance))
    ]
    return pd.DataFrame(rows).assign(step_size=gamma, k_star=found["upper"].k_star)


def risk_rate(
    *, case: str, steps: int, dimension: int, step_size: float, noise_variance: float
) -> pd.DataFrame:
    """One row. w*[k] = 1 / k, whose norm is bounded as the corollary asks."""
    spectra = (example_spectrum(case, steps=steps, dimension=f * dimension) for f in (1, LONGER))
    risks = [
        sgd_risk(
            lam,
            power_law(len(lam), 1),
            noise_variance=noise_variance,
            step_size=step_size,
            burn_in=0,
            steps=steps,
        )
        for lam in {len(lam): lam for lam in spectra}.values()  # The two-level one is never cut.
    ]
    rate = example_rate(case, steps=steps)
    return pd.DataFrame([{"risk": risks[0], "risk_longer": risks[-1], "rate": rate}])
