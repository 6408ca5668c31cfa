"""The Volterra paper's claims about its predictions."""

from functools import partial

import numpy as np
import pandas as pd

from overparam.review.claims import HIDDEN, Claim, Criterion, at_most, below, instead
from overparam.review.estimates import Estimate, log_slope, mean

SHRINKS = "log-log slope, on n, of a run's largest relative error"
CENTRED = "mean relative error of the runs at the largest n"
AS_ROOT_N = below(-0.25)  # Halfway from no concentration to the n^-1/2 of independent batches.
WITHIN_5_PERCENT = Criterion(-0.05, 0.05)
WRONG_PSI = [
    instead("Psi with no noise", psi="psi_noiseless"),
    instead("Psi with twice the noise", psi="psi_doubled"),
]
WRONG_OMEGA = [
    instead("Omega with no noise", omega="omega_noiseless"),
    instead("Omega with twice the noise", omega="omega_doubled"),
]


def error_slope(measured: str, predicted: str, rows: pd.DataFrame) -> Estimate:
    errors = (rows[measured] / rows[predicted] - 1).abs()
    worst = errors.groupby([rows["samples"], rows["run"]]).max()
    return log_slope(worst.index.get_level_values(0), worst)


def mean_error(measured: str, predicted: str, rows: pd.DataFrame) -> Estimate:
    rows = rows[(rows["samples"] == rows["samples"].max()) & (rows["step"] > 0)]
    return mean((rows[measured] / rows[predicted] - 1).groupby(rows["run"]).mean())


def regret(rows: pd.DataFrame) -> Estimate:
    cells = rows.assign(loss=rows["loss"].fillna(np.inf)).groupby(["step_size", "momentum"])
    picked = cells.get_group(cells["psi"].mean().fillna(np.inf).idxmin())
    return mean(picked["loss"] / cells["loss"].mean().min())


CLAIMS = [
    Claim(
        id="V1-shrinks-momentum",
        exhibit="volterra_fig_1",
        place="Volterra Figure 1",
        says="Under mini-batch heavy-ball momentum, each run's loss gets ever closer to the "
        "predicted curve Psi as n grows.",
        statistic=SHRINKS,
        measure=partial(error_slope, "loss", "psi"),
        criterion=AS_ROOT_N,
        controls=WRONG_PSI,
        where={"method": "momentum"},
    ),
    Claim(
        id="V1-centred-momentum",
        exhibit="volterra_fig_1",
        place="Volterra Figure 1",
        says="Under mini-batch heavy-ball momentum, the mean loss is within 5% of the predicted "
        "curve Psi.",
        statistic=CENTRED,
        measure=partial(mean_error, "loss", "psi"),
        criterion=WITHIN_5_PERCENT,
        controls=WRONG_PSI,
        where={"method": "momentum"},
    ),
    Claim(
        id="V1-shrinks-nesterov",
        exhibit="volterra_fig_1",
        place="Volterra Figure 1",
        says="Under Nesterov's method in batches, each run's loss gets ever closer to the "
        "predicted curve Psi as n grows.",
        statistic=SHRINKS,
        measure=partial(error_slope, "loss", "psi"),
        criterion=AS_ROOT_N,
        controls=WRONG_PSI,
        where={"method": "nesterov"},
    ),
    Claim(
        id="V1-centred-nesterov",
        exhibit="volterra_fig_1",
        place="Volterra Figure 1",
        says="Under Nesterov's method in batches, the mean loss is within 5% of the predicted "
        "curve Psi.",
        statistic=CENTRED,
        measure=partial(mean_error, "loss", "psi"),
        criterion=WITHIN_5_PERCENT,
        controls=WRONG_PSI,
        where={"method": "nesterov"},
    ),
    Claim(
        id="V3-shrinks-momentum",
        exhibit="volterra_fig_3",
        place="Volterra Figure 3",
        says="Under mini-batch heavy-ball momentum, each run's population risk gets ever closer to "
        "the predicted curve Omega as n grows.",
        statistic=SHRINKS,
        measure=partial(error_slope, "statistic", "omega"),
        criterion=AS_ROOT_N,
        controls=WRONG_OMEGA,
        where={"method": "momentum"},
    ),
    Claim(
        id="V3-centred-momentum",
        exhibit="volterra_fig_3",
        place="Volterra Figure 3",
        says="Under mini-batch heavy-ball momentum, the mean population risk is within 5% of the "
        "predicted curve Omega.",
        statistic=CENTRED,
        measure=partial(mean_error, "statistic", "omega"),
        criterion=WITHIN_5_PERCENT,
        controls=WRONG_OMEGA,
        where={"method": "momentum"},
    ),
    Claim(
        id="T7-sgd",
        exhibit="theory_volterra",
        place="Theorem 7",
        says="On random least squares, the loss of plain SGD tends to the predicted curve Psi as n "
        "grows.",
        statistic=SHRINKS,
        measure=partial(error_slope, "loss", "psi"),
        criterion=AS_ROOT_N,
        controls=WRONG_PSI,
        where={"series": "sgd"},
        remark=HIDDEN,
    ),
    Claim(
        id="T7-momentum",
        exhibit="theory_volterra",
        place="Theorem 7",
        says="On random least squares, the loss of heavy-ball momentum tends to the predicted "
        "curve Psi as n grows.",
        statistic=SHRINKS,
        measure=partial(error_slope, "loss", "psi"),
        criterion=AS_ROOT_N,
        controls=WRONG_PSI,
        where={"series": "momentum"},
        remark=HIDDEN,
    ),
    Claim(
        id="T7-nesterov",
        exhibit="theory_volterra",
        place="Theorem 7",
        says="On random least squares, the loss of Nesterov's method tends to the predicted curve "
        "Psi as n grows.",
        statistic=SHRINKS,
        measure=partial(error_slope, "loss", "psi"),
        criterion=AS_ROOT_N,
        controls=WRONG_PSI,
        where={"series": "nesterov"},
        remark=HIDDEN,
    ),
    Claim(
        id="T7-nesterov-convex",
        exhibit="theory_volterra",
        place="Theorem 7",
        says="On random least squares, the loss of Nesterov's method for convex problems tends to "
        "the predicted curve Psi as n grows.",
        statistic=SHRINKS,
        measure=partial(error_slope, "loss", "psi"),
        criterion=AS_ROOT_N,
        controls=WRONG_PSI,
        where={"series": "nesterov_convex"},
        remark=HIDDEN,
    ),
    Claim(
        id="T7-decaying",
        exhibit="theory_volterra",
        place="Theorem 7",
        says="On random least squares, the loss of momentum with a decaying step tends to the "
        "predicted curve Psi as n grows.",
        statistic=SHRINKS,
        measure=partial(error_slope, "loss", "psi"),
        criterion=AS_ROOT_N,
        controls=WRONG_PSI,
        where={"series": "decaying"},
        remark=HIDDEN,
    ),
    Claim(
        id="T4-distance",
        exhibit="theory_volterra",
        place="Theorem 4",
        says="On random least squares, the distance to the true weights tends to the predicted "
        "curve Omega as n grows.",
        statistic=SHRINKS,
        measure=partial(error_slope, "statistic", "omega"),
        criterion=AS_ROOT_N,
        controls=WRONG_OMEGA,
        where={"series": "momentum"},
        remark=HIDDEN,
    ),
    Claim(
        id="T7-mnist",
        exhibit="theory_volterra",
        place="Theorem 7",
        says="The curve Psi predicts the loss of real mini-batch runs on MNIST.",
        statistic="mean relative error of the runs",
        measure=partial(mean_error, "loss", "psi"),
        criterion=WITHIN_5_PERCENT,
        controls=WRONG_PSI,
        where={"panel": "digits"},
    ),
    Claim(
        id="T7-tuning",
        exhibit="theory_volterra",
        place="Section 1.2",
        says="The curve Psi picks a step size and a momentum that work, with no training.",
        statistic="simulated loss at Psi's pick over the best simulated loss",
        measure=regret,
        criterion=at_most(1.1),
        controls=[instead("Psi with no noise", psi="psi_noiseless")],
        where={"panel": "tuning"},
    ),
]
