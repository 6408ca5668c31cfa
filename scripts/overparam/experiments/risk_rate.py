"""The exact risk of averaged SGD on one spectrum of Corollary 2.2.9, beside its stated rate."""

import pandas as pd

from overparam.linear.problem import power_law
from overparam.linear.rates import example_rate, example_spectrum
from overparam.linear.sgd import sgd_risk

LONGER = 4  # The factor by which the check on truncation lengthens the spectrum.


def run(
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
