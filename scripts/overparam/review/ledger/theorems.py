"""The theorems' claims, for our seven additions."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from overparam.names import METHODS, OPTIMIZERS, SPECTRA, THEOREMS
from overparam.review.claims import Claim, Criterion, above, at_most, below
from overparam.review.estimates import Estimate, exact, log_slope, mean
from overparam.review.ledger import volterra

HIDDEN = "The result hides constants, so this tests a growth rate."


def bounds() -> Iterator[Claim]:
    def largest(smaller: str, larger: str, rows: pd.DataFrame) -> Estimate:
        return exact((rows[smaller] / rows[larger]).max())

    for place, averaging, column in (
        ("Theorem 2.2.4", "all", "upper"),
        ("Theorem 2.2.6", "all", "lower"),
        ("Corollary 2.2.7", "all", "large_step"),
        ("Corollary 2.2.8", "all", "crude"),
        ("Theorem 2.2.10", "tail", "upper"),
        ("Theorem 2.2.11", "tail", "lower"),
    ):
        lower = column == "lower"
        yield Claim(
            f"T{place.split()[1]}",
            "theory_bounds",
            place,
            f"The risk of SGD's {'tail average' if averaging == 'tail' else 'average'} "
            f"is {'at least' if lower else 'at most'} the bound.",
            f"largest ratio of {'bound to exact risk' if lower else 'exact risk to bound'}",
            partial(largest, *((column, "exact") if lower else ("exact", column))),
            at_most(1),
            {"averaging": averaging, "part": "total"},
            remark="In the form that its proof gives." if place.endswith("11") else "",
        )


def rates() -> Iterator[Claim]:
    def final_growth(rows: pd.DataFrame) -> Estimate:
        last = rows.nlargest(2, "steps")
        return exact(log_slope(last["steps"], last["risk"] / last["rate"]).value)

    for case, name in SPECTRA.items():
        yield Claim(
            f"T2.2.9-{case.replace('_', '-')}",
            "theory_rates",
            "Corollary 2.2.9",
            f"{name}: the risk falls at least at the stated rate.",
            "log-log slope of risk / rate between the two largest N",
            final_growth,
            at_most(0.05, refuted_above=0.25),
            {"case": case},
            remark=HIDDEN,
        )
    yield Claim(
        "T2.2.9-truncation",
        "theory_rates",
        "Our check",
        "Cutting the spectra does not matter.",
        "largest relative change of the risk at 4 times the dimension",
        lambda rows: exact((rows["risk_longer"] / rows["risk"] - 1).abs().max()),
        at_most(0.01),
    )


def inflation() -> Iterator[Claim]:
    says = {
        "3.3.1": "On one-hot data, SGD rivals ridge with as many samples.",
        "3.3.2": "On one one-hot instance, ridge needs about the square of SGD's samples.",
        "3.4.2": "On Gaussian data, SGD rivals ridge with (1 + R^2) kappa log(a) N samples.",
        "3.4.3": "With eigenvalues 1/i, SGD rivals ridge with log^2 N times the samples.",
        "3.4.4": "If w* is also rotation invariant, as many samples are enough.",
        "3.4.5": "On one Gaussian instance, ridge needs about the square of SGD's samples.",
        "3.4.6": "If w* lies in the top directions, SGD rivals ridge with as many samples.",
    }
    for theorem, place in THEOREMS.items():
        yield Claim(
            f"T{theorem}",
            "theory_inflation",
            place,
            says[theorem],
            "log-log slope, on N, of SGD's risk over ridge's at the stated sample sizes",
            lambda rows: log_slope(rows["size"], rows["sgd_risk"] / rows["ridge_risk"]),
            at_most(0.1, refuted_above=0.5),
            {"theorem": theorem},
            remark=HIDDEN,
        )


def ntrf() -> Iterator[Claim]:
    def against_promise(rows: pd.DataFrame) -> Estimate:
        ratios = rows["gd_loss"] / (3 * (rows["ntrf_loss"] - rows["ntrf_gap"]).clip(lower=1e-12))
        return mean(ratios.groupby(rows["seed"]).max())

    def slope(x: str, y: str, rows: pd.DataFrame) -> Estimate:
        return log_slope(rows[x], rows[y])

    yield Claim(
        "T5.3.3",
        "theory_ntrf",
        "Theorem 5.3.3",
        "GD reaches 3 eps_NTRF within the order of L^2 R^2 / eps_NTRF steps.",
        "largest ratio, over the radii, of GD's loss to 3 eps_NTRF",
        against_promise,
        at_most(1, refuted_above=10),
        {"panel": "optimisation"},
        remark="The step size and the step count hide constants, which we set to 1.",
    )
    yield Claim(
        "T5.6-linearisation",
        "theory_ntrf",
        "Section 5.6.1",
        "The linearisation error falls at least as fast as m^(-1/6).",
        "log-log slope of the error on the width",
        partial(slope, "width", "linearisation_error"),
        at_most(-1 / 6, refuted_above=0),
        {"panel": "linearisation"},
        remark=f"{HIDDEN} The error is measured along the gradient, not over the whole ball.",
    )
    for place, name, column, rate in (
        ("5.3.4", "GD", "gd_error", -0.5),
        ("5.3.5", "Online SGD", "sgd_error", -1),
    ):
        yield Claim(
            f"T{place}",
            "theory_ntrf",
            f"Theorem {place}",
            f"{name}'s test error falls as n^{rate:g}, down to a floor.",
            "log-log slope of the test error on n",
            partial(slope, "samples", column),
            at_most(rate, refuted_above=0),
            {"panel": "generalisation"},
            remark=f"{HIDDEN} At these sizes the bound itself is above 1.",
        )


def convex() -> Iterator[Claim]:
    def apart(rows: pd.DataFrame) -> Estimate:
        return mean(rows.sort_values("iteration").groupby("seed")["distance"].last())

    yield Claim(
        "T6.3.2-solution",
        "theory_convex",
        "Theorem 6.3.2",
        "On a penalised convex loss, Adam and GD reach the same solution.",
        "relative distance between their last iterates",
        apart,
        below(1e-3),
        {"model": "linear", "optimizer": "adam"},
    )
    yield Claim(
        "T6.3.2-errors",
        "theory_convex",
        "Theorem 6.3.2",
        "There they test alike.",
        "Adam's test error less GD's",
        partial(_gap, "adam"),
        Criterion(-0.01, 0.01),
        {"model": "linear"},
    )
    yield Claim(
        "T6.3.1-contrast",
        "theory_convex",
        "Theorem 6.3.1",
        "On the CNN, with the same data, they do not.",
        "Adam's test error less GD's",
        partial(_gap, "adam"),
        above(0.5),
        {"model": "cnn"},
    )


def adam_sweep() -> Iterator[Claim]:
    def at_mini_batch(rows: pd.DataFrame) -> Estimate:
        return _gap(
            "adam", rows[rows["value"] == rows["value"][rows["value"] < rows["examples"]].max()]
        )

    def change(rows: pd.DataFrame) -> Estimate:
        errors = rows.pivot_table("test_error", "seed", "value")
        return (
            mean(errors.iloc[:, -1] - errors.iloc[:, 0])
            if errors.shape[1] > 1
            else Estimate(math.nan)
        )

    def at_full_batch(rows: pd.DataFrame) -> Estimate:
        return _gap("sign", rows[rows["value"] == rows["examples"]])

    def at_best_decay(rows: pd.DataFrame) -> Estimate:
        return mean(rows.groupby("seed")["test_error"].min())

    batches, name = {"swept": "batch_size"}, "theory_adam_sweep"
    yield Claim(
        "T6.6-gap-persists",
        name,
        "Section 6.6",
        "The gap survives mini-batches.",
        "Adam's test error less SGD's, at the largest mini-batch",
        at_mini_batch,
        above(0.25),
        batches,
    )
    yield Claim(
        "T6.6-small-batches",
        name,
        "Section 6.6",
        "Small batches slow Adam's memorisation of noise.",
        "Adam's test error at the full batch less that at the smallest",
        change,
        above(0),
        batches | {"optimizer": "adam"},
        remark="Tang, Zhang, Cao and Zou (arXiv 2510.11354) "
        "report 0.9545 at batch 100 and 0 at batch 2.",
    )
    yield Claim(
        "T6.4-sign-descent",
        name,
        "Section 6.4.1",
        f"{OPTIMIZERS['sign']} fails as Adam does.",
        "its test error less GD's, at the full batch",
        at_full_batch,
        above(0.25),
        batches,
    )
    yield Claim(
        "T6.2-feature-noise",
        name,
        "Section 6.2",
        "Feature noise is what turns memorisation into test error.",
        "Adam's test error at the most feature noise less that at the least",
        change,
        above(0.25),
        {"swept": "feature_noise", "optimizer": "adam"},
    )
    yield Claim(
        "T6.1-weight-decay",
        name,
        "Section 6.1",
        "Weight decay does not cure Adam.",
        "Adam's least test error over the weight decays",
        at_best_decay,
        above(0.25),
        {"swept": "penalty", "optimizer": "adam"},
        remark="Theorem 6.3.1 itself covers only decays below the order of 1 / (n sqrt d), "
        "which is 1.6e-4 in Table 6.2's setting.",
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
            volterra.SHRINKS,
            partial(volterra.error_slope, "loss", "psi"),
            below(0),
            {"series": series},
            remark=HIDDEN,
        )
    yield Claim(
        "T4-distance",
        name,
        "Theorem 4",
        "The distance to the signal tends to Omega as n grows.",
        volterra.SHRINKS,
        partial(volterra.error_slope, "statistic", "omega"),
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
        partial(volterra.mean_error, "loss", "psi"),
        volterra.WITHIN_5_PERCENT,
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


def _gap(optimizer: str, rows: pd.DataFrame) -> Estimate:
    """An optimiser's test error less GD's, paired by seed."""
    errors = rows.pivot_table("test_error", "seed", "optimizer")
    return mean(errors[optimizer] - errors["gd"]) if len(errors) else Estimate(math.nan)


CLAIMS = [*bounds(), *rates(), *inflation(), *ntrf(), *convex(), *adam_sweep(), *theorem_7()]
