"""A user's runs against the recorded runs that have the same settings."""

from typing import NamedTuple

import pandas as pd

SAME_RUN = ["settings", "data_checksum"]
ROUNDING = 1e-6


class Tolerance(NamedTuple):
    """Runs agree if their means of `column` differ by at most `absolute` + `relative` x ours."""

    column: str
    relative: float = 0.0
    absolute: float = 0.0

    def __str__(self) -> str:
        return f"{100 * self.relative:g}%" if self.relative else f"{self.absolute:g}"


# Seeds are shared, so runs differ by rounding alone. Training amplifies that; formulas do not.
TOLERANCES = {
    "fig_3_1": [Tolerance("sgd_risk", ROUNDING), Tolerance("n_ridge", 0.01)],
    "table_3_1": [Tolerance("sgd_risk", ROUNDING), Tolerance("n_ridge", 0.01)],
    "fig_4_1": [Tolerance("loss", 0.05)],
    "fig_4_2": [Tolerance("distance", 0.05)],
    "fig_4_3": [Tolerance("activations_changed", 0.05)],
    "fig_5_1": [Tolerance("least_width", 0.5)],  # One step of the grid.
    "table_6_1": [Tolerance("test_accuracy", absolute=1.5)],
    "fig_6_1": [Tolerance("high_frequency_energy", 0.25)],
    "table_6_2": [Tolerance("test_error", absolute=0.01)],
    "fig_6_2": [
        Tolerance("feature_learning", absolute=0.01),
        Tolerance("noise_memorisation", absolute=0.01),
    ],
    "volterra_fig_1": [Tolerance("psi", 1e-4), Tolerance("loss", 1e-4)],
    "volterra_fig_2": [Tolerance("value", 1e-4)],
    "volterra_fig_3": [Tolerance("omega", 1e-4), Tolerance("statistic", 1e-4)],
    "theory_bounds": [Tolerance("exact", ROUNDING)],
    "theory_rates": [Tolerance("risk", ROUNDING)],
    "theory_inflation": [Tolerance("sgd_risk", 1e-4), Tolerance("ridge_risk", 1e-4)],
    "theory_ntrf": [Tolerance("gd_loss", 0.05), Tolerance("linearisation_error", 0.05)],
    "theory_convex": [Tolerance("test_error", absolute=0.01)],
    "theory_adam_sweep": [Tolerance("test_error", absolute=0.05)],
    "theory_volterra": [Tolerance("psi", 1e-4)],
}


class Comparison(NamedTuple):
    """One column over the shared runs, shown at the run where the two differ most."""

    tolerance: Tolerance
    runs: int
    yours: float
    recorded: float
    agree: bool


def compare(exhibit: str, yours: pd.DataFrame, recorded: pd.DataFrame) -> list[Comparison]:
    """Empty where no run of the user's has the settings and the data of a recorded one."""
    found = []
    for tolerance in TOLERANCES.get(exhibit, []):
        means = [frame.groupby(SAME_RUN)[tolerance.column].mean() for frame in (yours, recorded)]
        both = pd.concat(means, axis=1, join="inner", keys=["yours", "recorded"]).dropna(how="all")
        if both.empty:
            continue
        allowed = tolerance.absolute + tolerance.relative * both["recorded"].abs()
        excess = ((both["yours"] - both["recorded"]).abs() / allowed).fillna(float("inf"))
        worst = both.iloc[int(excess.argmax())]
        found.append(
            Comparison(tolerance, len(both), worst["yours"], worst["recorded"], excess.max() <= 1)
        )
    return found
