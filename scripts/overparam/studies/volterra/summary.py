"""The Volterra paper's exhibits, with the controls and the published points beside our runs."""

import numpy as np
import pandas as pd

from overparam.store.runs import Run
from overparam.studies.volterra.exhibits import RESOLVENT, RESOLVENT_SAMPLES

SERIES = {  # The data set, whether it has random features, and the statistic's columns.
    "cifar": ("cifar10", False, "largest", "contour_largest"),
    "cifar_features": ("cifar10", True, "largest", "contour_largest"),
    "mnist": ("mnist", False, "largest", "contour_largest"),
    "mnist_cut": ("mnist", False, "at_percentile", "contour_at_percentile"),
    "mnist_features_cut": ("mnist", True, "at_percentile", "contour_at_percentile"),
}
WRONG = [f"{name}_{how}" for name in ("psi", "omega") for how in ("noiseless", "doubled")]
CURVES = ["loss", "statistic", "psi", "omega", *WRONG]


def with_controls(rows: pd.DataFrame) -> pd.DataFrame:
    """The runs' rows, each with the wrong predictions for its step.

    The numbers of the runs go on from one problem to the next.
    """
    is_control = rows["experiment"] == "volterra_controls"
    if not is_control.any():  # `check` takes only the runs that its claim reads.
        return rows
    same = ["samples", "problem", "method", "step_decay", "step"]
    runs = rows[~is_control].astype({"run": int, "runs": int}).reset_index(drop=True)
    found = runs[same].merge(rows.loc[is_control, [*same, *WRONG]], "left")
    counts = runs[runs["experiment"] == "volterra_gaussian"].groupby("problem")["runs"].max()
    numbers = runs["run"] + runs["problem"].map(counts.cumsum() - counts)
    return runs.fillna(found[WRONG]).assign(run=numbers)


volterra_fig_1 = volterra_fig_3 = theory_volterra = with_controls


def in_single_precision(rows: pd.DataFrame, run: Run) -> pd.DataFrame:
    """The curves to seven digits, which halves the recorded file."""
    with np.errstate(over="ignore"):  # A diverged run may become infinite.
        return rows.astype({name: "float32" for name in CURVES if name in rows})


def volterra_fig_2(rows: pd.DataFrame) -> pd.DataFrame:
    """One row per series, sample size and draw."""
    parts = []
    for series, (dataset, features, statistic, on_contour) in SERIES.items():
        part = rows[(rows["dataset"] == dataset) & ((rows["random_features"] > 0) == features)]
        slope, points = RESOLVENT[series]
        printed = part["samples"].map(dict(zip(RESOLVENT_SAMPLES, points, strict=True)))
        parts.append(
            part.assign(
                series=series,
                value=part[statistic],
                contour_value=part.get(on_contour, np.nan),
                paper_value=printed,
                paper_slope=slope,
            )
        )
    return pd.concat(parts)
