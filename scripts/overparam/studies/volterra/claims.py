"""The Volterra paper's claims."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from overparam.review.claims import (
    HIDDEN,
    Claim,
    Control,
    Criterion,
    at_most,
    below,
    instead,
)
from overparam.review.estimates import Estimate, log_slope, mean
from overparam.studies.volterra.names import METHODS

SHRINKS = "log-log slope, on n, of a run's largest relative error"
CENTRED = "mean relative error of the runs at the largest n"
AS_ROOT_N = below(-0.25)  # Halfway from no concentration to the n^-1/2 of independent batches.
WITHIN_5_PERCENT = Criterion(-0.05, 0.05)


def error_slope(measured: str, predicted: str, rows: pd.DataFrame) -> Estimate:
    errors = (rows[measured] / rows[predicted] - 1).abs()
    worst = errors.groupby([rows["samples"], rows["run"]]).max()
    return log_slope(worst.index.get_level_values(0), worst)


def mean_error(measured: str, predicted: str, rows: pd.DataFrame) -> Estimate:
    rows = rows[(rows["samples"] == rows["samples"].max()) & (rows["step"] > 0)]
    return mean((rows[measured] / rows[predicted] - 1).groupby(rows["run"]).mean())


def wrong(predicted: str) -> list[Control]:
    """The prediction with its noise term left out, and doubled."""
    return [
        instead(f"{predicted.title()} {says}", **{predicted: f"{predicted}_{how}"})
        for how, says in (("noiseless", "with no noise"), ("doubled", "with twice the noise"))
    ]


def concentration() -> Iterator[Claim]:
    cases = [("1", method, "loss", "loss", "psi") for method in ("momentum", "nesterov")]
    for figure, method, what, measured, predicted in [
        *cases,
        ("3", "momentum", "population risk", "statistic", "omega"),
    ]:
        subject, name = f"{METHODS[method]}: the {what}", predicted.title()
        yield Claim(
            id=f"V{figure}-shrinks-{method}",
            exhibit=f"volterra_fig_{figure}",
            place=f"Volterra Figure {figure}",
            says=f"{subject} gathers ever closer as n grows.",
            statistic=SHRINKS,
            measure=partial(error_slope, measured, predicted),
            criterion=AS_ROOT_N,
            controls=wrong(predicted),
            where={"method": method},
        )
        yield Claim(
            id=f"V{figure}-centred-{method}",
            exhibit=f"volterra_fig_{figure}",
            place=f"Volterra Figure {figure}",
            says=f"{subject} gathers around {name}.",
            statistic=CENTRED,
            measure=partial(mean_error, measured, predicted),
            criterion=WITHIN_5_PERCENT,
            controls=wrong(predicted),
            where={"method": method},
        )


def theorem_7() -> Iterator[Claim]:
    def regret(rows: pd.DataFrame) -> Estimate:
        cells = rows.assign(loss=rows["loss"].fillna(np.inf)).groupby(["step_size", "momentum"])
        picked = cells.get_group(cells["psi"].mean().fillna(np.inf).idxmin())
        return mean(picked["loss"] / cells["loss"].mean().min())

    name = "theory_volterra"
    for series, method in METHODS.items():
        yield Claim(
            id=f"T7-{series.replace('_', '-')}",
            exhibit=name,
            place="Theorem 7",
            says=f"{method}: the loss tends to Psi as n grows.",
            statistic=SHRINKS,
            measure=partial(error_slope, "loss", "psi"),
            criterion=AS_ROOT_N,
            controls=wrong("psi"),
            where={"series": series},
            remark=HIDDEN,
        )
    yield Claim(
        id="T4-distance",
        exhibit=name,
        place="Theorem 4",
        says="The distance to the signal tends to Omega as n grows.",
        statistic=SHRINKS,
        measure=partial(error_slope, "statistic", "omega"),
        criterion=AS_ROOT_N,
        controls=wrong("omega"),
        where={"series": "momentum"},
        remark=HIDDEN,
    )
    yield Claim(
        id="T7-mnist",
        exhibit=name,
        place="Theorem 7",
        says="Psi predicts real mini-batch runs on MNIST.",
        statistic="mean relative error of the runs",
        measure=partial(mean_error, "loss", "psi"),
        criterion=WITHIN_5_PERCENT,
        controls=wrong("psi"),
        where={"panel": "digits"},
    )
    yield Claim(
        id="T7-tuning",
        exhibit=name,
        place="Section 1.2",
        says="Psi picks a step size and a momentum that work.",
        statistic="simulated loss at Psi's pick over the best simulated loss",
        measure=regret,
        criterion=at_most(1.1),
        controls=wrong("psi")[:1],
        where={"panel": "tuning"},
    )


CLAIMS = [*concentration(), *theorem_7()]
