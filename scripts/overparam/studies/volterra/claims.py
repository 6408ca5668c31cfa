"""The Volterra paper's claims."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from overparam.review.claims import HIDDEN, Claim, Criterion, above, at_most, below
from overparam.review.estimates import Estimate, log_slope, mean
from overparam.studies.volterra import published
from overparam.studies.volterra.names import METHODS

SHRINKS = "log-log slope, on n, of a run's largest relative error"
CENTRED = "mean relative error of the runs at the largest n"
WITHIN_5_PERCENT = Criterion(-0.05, 0.05)


def error_slope(measured: str, predicted: str, rows: pd.DataFrame) -> Estimate:
    errors = (rows[measured] / rows[predicted] - 1).abs()
    worst = errors.groupby([rows["samples"], rows["run"]]).max()
    return log_slope(worst.index.get_level_values(0), worst)


def mean_error(measured: str, predicted: str, rows: pd.DataFrame) -> Estimate:
    rows = rows[(rows["samples"] == rows["samples"].max()) & (rows["step"] > 0)]
    return mean((rows[measured] / rows[predicted] - 1).groupby(rows["run"]).mean())


def concentration() -> Iterator[Claim]:
    cases = [("1", method, "loss", "loss", "psi") for method in ("momentum", "nesterov")]
    for figure, method, what, measured, predicted in [
        *cases,
        ("3", "momentum", "population risk", "statistic", "omega"),
    ]:
        start = (f"volterra_fig_{figure}", f"Volterra Figure {figure}")
        subject, name = f"{METHODS[method]}: the {what}", predicted.title()
        yield Claim(
            f"V{figure}-shrinks-{method}",
            *start,
            f"{subject} gathers ever closer as n grows.",
            SHRINKS,
            partial(error_slope, measured, predicted),
            below(0),
            {"method": method},
        )
        yield Claim(
            f"V{figure}-centred-{method}",
            *start,
            f"{subject} gathers around {name}.",
            CENTRED,
            partial(mean_error, measured, predicted),
            WITHIN_5_PERCENT,
            {"method": method},
        )


def resolvent() -> Iterator[Claim]:
    subjects = {
        "cifar": "CIFAR's pixels meet",
        "cifar_features": "CIFAR's random features meet",
        "mnist": "MNIST's pixels, outliers included, break",
        "mnist_cut": "MNIST's pixels, cut at the percentile, meet",
        "mnist_features_cut": "MNIST's random features, cut at the percentile, meet",
    }
    for series, subject in subjects.items():
        slope, remarks = published.RESOLVENT[series][0], ["The point z and the scaling are ours."]
        if series.startswith("cifar"):
            remarks.append("CIFAR-10 replaces CIFAR-5M unless resolvent.cifar5m is set.")
        if series != "mnist" and slope >= -0.25:
            remarks.append("The published slope misses the criterion too.")
        yield Claim(
            f"V2-{series.replace('_', '-')}",
            "volterra_fig_2",
            "Volterra Figure 2",
            f"{subject} the off-diagonal condition of Assumption 3.",
            "log-log slope of the entry on n",
            lambda rows: log_slope(rows["samples"], rows["value"]),
            above(-0.25) if series == "mnist" else below(-0.25),
            {"series": series},
            slope,
            " ".join(remarks),
        )


def theorem_7() -> Iterator[Claim]:
    def regret(rows: pd.DataFrame) -> Estimate:
        cells = rows.assign(loss=rows["loss"].fillna(np.inf)).groupby(["step_size", "momentum"])
        picked = cells.get_group(cells["psi"].mean().idxmin())
        return mean(picked["loss"] / cells["loss"].mean().min())

    name = "theory_volterra"
    for series, method in METHODS.items():
        yield Claim(
            f"T7-{series.replace('_', '-')}",
            name,
            "Theorem 7",
            f"{method}: the loss tends to Psi as n grows.",
            SHRINKS,
            partial(error_slope, "loss", "psi"),
            below(0),
            {"series": series},
            remark=HIDDEN,
        )
    yield Claim(
        "T4-distance",
        name,
        "Theorem 4",
        "The distance to the signal tends to Omega as n grows.",
        SHRINKS,
        partial(error_slope, "statistic", "omega"),
        below(0),
        {"series": "momentum"},
        remark=HIDDEN,
    )
    yield Claim(
        "T7-mnist",
        name,
        "Theorem 7",
        "Psi predicts real mini-batch runs on MNIST.",
        "mean relative error of the runs",
        partial(mean_error, "loss", "psi"),
        WITHIN_5_PERCENT,
        {"panel": "digits"},
    )
    yield Claim(
        "T7-tuning",
        name,
        "Section 1.2",
        "Psi picks a step size and a momentum that work.",
        "simulated loss at Psi's pick over the best simulated loss",
        regret,
        at_most(1.1),
        {"panel": "tuning"},
    )


CLAIMS = [*concentration(), *resolvent(), *theorem_7()]
