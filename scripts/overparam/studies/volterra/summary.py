"""Volterra Figure 2: its five series, with the published points beside ours."""

import pandas as pd

from overparam.studies.volterra.published import RESOLVENT, RESOLVENT_SAMPLES

SERIES = {  # The data set, whether it has random features, and the statistic.
    "cifar": ("cifar10", False, "largest"),
    "cifar_features": ("cifar10", True, "largest"),
    "mnist": ("mnist", False, "largest"),
    "mnist_cut": ("mnist", False, "at_percentile"),
    "mnist_features_cut": ("mnist", True, "at_percentile"),
}


def volterra_fig_2(rows: pd.DataFrame) -> pd.DataFrame:
    """One row per series, sample size and draw."""
    parts = []
    for series, (dataset, features, statistic) in SERIES.items():
        part = rows[(rows["dataset"] == dataset) & ((rows["random_features"] > 0) == features)]
        slope, points = RESOLVENT[series]
        printed = part["samples"].map(dict(zip(RESOLVENT_SAMPLES, points, strict=True)))
        parts.append(
            part.assign(
                series=series, value=part[statistic], paper_value=printed, paper_slope=slope
            )
        )
    return pd.concat(parts)
