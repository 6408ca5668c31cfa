"""The Volterra paper's claims about its predictions."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from overparam.review.claims import HIDDEN, Claim, Criterion, at_most, below, instead
from overparam.review.estimates import Estimate, log_slope, mean

SHRINKS = "log-log slope, on n, of a run's largest relative error, with one point for each problem"
CENTRED = "signed relative error at the largest n, averaged over the steps and one problem's runs"
SEVERAL_PROBLEMS = (
    "We first drew one problem for each n, and took its runs as independent. That passed, but "
    "another seed could give an interval that did not overlap. We now draw several problems, on "
    "fresh seeds, and kept the criterion."
)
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
    """The runs on one problem are not independent, so their geometric mean is one point."""
    errors = (rows[measured] / rows[predicted] - 1).abs()
    worst = errors.groupby([rows["samples"], rows["problem"], rows["run"]]).max()
    typical = worst.groupby(["samples", "problem"]).agg(stats.gmean)
    return log_slope(typical.index.get_level_values("samples"), typical)


def mean_error(measured: str, predicted: str, rows: pd.DataFrame) -> Estimate:
    rows = rows[(rows["samples"] == rows["samples"].max()) & (rows["problem"] == 0)]
    rows = rows[rows["step"] > 0]
    return mean((rows[measured] / rows[predicted] - 1).groupby(rows["run"]).mean())


def error_of_the_mean(rows: pd.DataFrame) -> Estimate:
    """Its ends come from Student's interval at each step, widened by Bonferroni's correction."""
    rows = rows[rows["step"] > 0]
    errors = (rows["loss"] / rows["psi"] - 1).groupby(rows["step"])
    size = errors.mean().abs()
    margin = errors.sem() * stats.t.isf(0.025 / len(size), errors.size() - 1)
    return Estimate(size.max(), (size - margin).clip(lower=0).max(), (size + margin).max())


def error_of_one_run(rows: pd.DataFrame) -> str:
    worst = (rows["loss"] / rows["psi"] - 1).abs().groupby(rows["run"]).max()
    return f"At its worst step, the median of the {len(worst)} runs is off by {worst.median():.0%}."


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
        post_hoc=SEVERAL_PROBLEMS,
        controls=WRONG_PSI,
        where={"method": "momentum"},
    ),
    Claim(
        id="V1-centred-momentum",
        exhibit="volterra_fig_1",
        place="Volterra Figure 1",
        says="Under mini-batch heavy-ball momentum, the loss is within 5% of the predicted "
        "curve Psi, on average over runs and steps.",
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
        post_hoc=SEVERAL_PROBLEMS,
        controls=WRONG_PSI,
        where={"method": "nesterov"},
    ),
    Claim(
        id="V1-centred-nesterov",
        exhibit="volterra_fig_1",
        place="Volterra Figure 1",
        says="Under Nesterov's method in batches, the loss is within 5% of the predicted "
        "curve Psi, on average over runs and steps.",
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
        post_hoc=SEVERAL_PROBLEMS,
        controls=WRONG_OMEGA,
        where={"method": "momentum"},
    ),
    Claim(
        id="V3-centred-momentum",
        exhibit="volterra_fig_3",
        place="Volterra Figure 3",
        says="Under mini-batch heavy-ball momentum, the population risk is within 5% of the "
        "predicted curve Omega, on average over runs and steps.",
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
        post_hoc=SEVERAL_PROBLEMS,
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
        post_hoc=SEVERAL_PROBLEMS,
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
        post_hoc=SEVERAL_PROBLEMS,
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
        post_hoc=SEVERAL_PROBLEMS,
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
        post_hoc=SEVERAL_PROBLEMS,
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
        post_hoc=SEVERAL_PROBLEMS,
        controls=WRONG_OMEGA,
        where={"series": "momentum"},
        remark=HIDDEN,
    ),
    Claim(
        id="T7-mnist",
        exhibit="theory_volterra",
        place="Theorem 7",
        says="On MNIST, the mean loss of mini-batch runs is within 5% of the predicted curve Psi "
        "at every step.",
        statistic="largest relative error, over the steps, of the runs' mean loss",
        measure=error_of_the_mean,
        criterion=at_most(0.05),
        controls=WRONG_PSI,
        where={"panel": "digits"},
        remark="The interval holds for all steps at once. It is about the mean, not one run.",
        post_hoc="We first averaged the signed error over the steps, where errors cancel. The mean "
        "of those 20 runs was off by up to 3.6%. We now judge the worst step, on more runs from a "
        "fresh seed, and kept the 5%.",
        detail=error_of_one_run,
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
