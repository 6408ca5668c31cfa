"""Chapter 3's claims."""

import pandas as pd

from overparam.review.claims import (
    HIDDEN,
    INCONCLUSIVE,
    Claim,
    Control,
    Criterion,
    above,
    at_most,
    instead,
)
from overparam.review.estimates import Estimate, exact, log_slope

RISK_RATIO = "log-log slope, on N, of SGD's risk over ridge's at the stated sample sizes"
IDLE_SGD = instead("an SGD that learns nothing", sgd_risk="null_risk")
UNINFLATED_SGD = instead("SGD with only ridge's samples", sgd_risk="sgd_risk_uninflated")
HARD_PROBLEM = instead(
    "section 3.4's two-dimensional problem, with a second eigenvalue of 1 / N",
    n_ridge="n_ridge_hard",
)
ONE_PROBLEM = (
    "This is about one problem. Theorem 3.4.2's factor grows with the ratio of signal to noise and "
    "with the spread of the eigenvalues. The control's problem gets harder as N grows."
)
LATE_CONTROL = "We added the control after the verdict was known, and kept the criterion."


def advantage(rows: pd.DataFrame) -> Estimate:
    last = rows.sort_values("n_sgd").iloc[-1]
    return Estimate(*(last[["n_ridge", "n_ridge_low", "n_ridge_high"]] / last["n_sgd"]))


def on_hard_problem(rows: pd.DataFrame) -> str:
    last = rows.sort_values("n_sgd").iloc[-1]
    if pd.isna(last["n_ridge_hard"]):
        return ""
    return (
        f"To match SGD with {last['n_sgd']:,} samples, ridge needs {last['n_ridge']:,.0f} here, "
        f"and {last['n_ridge_hard']:,.0f} on the control's problem."
    )


def growth_of_risk_ratio(rows: pd.DataFrame) -> Estimate:
    return log_slope(rows["size"], rows["sgd_risk"] / rows["ridge_risk"])


def growth_of_sgd_over_order(rows: pd.DataFrame) -> Estimate:
    worst = rows.groupby("size")["worst_ratio"].max()
    return exact(log_slope(worst.index, worst).value)


def growth_of_order_over_ridge(rows: pd.DataFrame) -> Estimate:
    worst = (rows["ridge_order"] / rows["ridge_risk"]).groupby([rows["size"], rows["seed"]]).max()
    return log_slope(worst.index.get_level_values("size"), worst)


CLAIMS = [
    Claim(
        id="3.1-linear-decay1",
        exhibit="fig_3_1",
        place="Section 3.4",
        says="With eigenvalues 1/i and w* = 1, SGD needs only a constant factor more samples than "
        "ridge regression.",
        statistic="log-log slope of ridge's sample size on SGD's",
        measure=lambda rows: log_slope(rows["n_sgd"], rows["n_ridge"]),
        criterion=Criterion(0.8, 1.25),
        controls=[HARD_PROBLEM],
        where={"spectrum_decay": 1, "target_decay": 0},
        remark=ONE_PROBLEM,
        post_hoc=LATE_CONTROL,
        detail=on_hard_problem,
    ),
    Claim(
        id="3.1-head-decay1",
        exhibit="fig_3_1",
        place="Section 3.4",
        says="With eigenvalues 1/i and w* in the top directions, SGD needs far fewer samples than "
        "ridge regression.",
        statistic="ridge's sample size over SGD's, at the largest size",
        measure=advantage,
        criterion=above(2),
        controls=[Control("w* = 1, which is not in the top directions", where={"target_decay": 0})],
        where={"spectrum_decay": 1, "target_decay": 10},
    ),
    Claim(
        id="3.1-linear-decay2",
        exhibit="fig_3_1",
        place="Section 3.4",
        says="With eigenvalues 1/i^2 and w* = 1, SGD needs only a constant factor more samples "
        "than ridge regression.",
        statistic="log-log slope of ridge's sample size on SGD's",
        measure=lambda rows: log_slope(rows["n_sgd"], rows["n_ridge"]),
        criterion=Criterion(0.8, 1.25),
        controls=[HARD_PROBLEM],
        where={"spectrum_decay": 2, "target_decay": 0},
        remark=ONE_PROBLEM,
        post_hoc=LATE_CONTROL,
        detail=on_hard_problem,
    ),
    Claim(
        id="3.1-head-decay2",
        exhibit="fig_3_1",
        place="Section 3.4",
        says="With eigenvalues 1/i^2 and w* in the top directions, SGD needs far fewer samples "
        "than ridge regression.",
        statistic="ridge's sample size over SGD's, at the largest size",
        measure=advantage,
        criterion=above(2),
        controls=[Control("w* = 1, which is not in the top directions", where={"target_decay": 0})],
        where={"spectrum_decay": 2, "target_decay": 10},
    ),
    Claim(
        id="T3.3.1",
        exhibit="theory_inflation",
        place="Theorem 3.3.1",
        says="On one-hot data, SGD rivals ridge regression with as many samples.",
        statistic=RISK_RATIO,
        measure=growth_of_risk_ratio,
        criterion=at_most(0.1, refuted_above=0.5),
        controls=[IDLE_SGD],
        where={"theorem": "3.3.1"},
        remark=HIDDEN,
        post_hoc="Three seeds left it inconclusive, with an interval from -0.17 to 0.13. We then "
        "chose 12 fresh seeds, and kept the criterion.",
        earlier=("three seeds", INCONCLUSIVE),
    ),
    Claim(
        id="T3.3.2",
        exhibit="theory_inflation",
        place="Theorem 3.3.2",
        says="On one problem with one-hot data, ridge regression needs about the square of SGD's "
        "samples.",
        statistic=RISK_RATIO,
        measure=growth_of_risk_ratio,
        criterion=at_most(0.1, refuted_above=0.5),
        controls=[IDLE_SGD],
        where={"theorem": "3.3.2"},
        remark=HIDDEN,
    ),
    Claim(
        id="T3.4.2",
        exhibit="theory_inflation",
        place="Theorem 3.4.2",
        says="On Gaussian data where ridge regression generalises, SGD with the theorem's larger "
        "sample does not fall behind it as N grows.",
        statistic=RISK_RATIO,
        measure=growth_of_risk_ratio,
        criterion=at_most(0.1, refuted_above=0.5),
        controls=[IDLE_SGD, UNINFLATED_SGD],
        where={"theorem": "3.4.2"},
        remark=HIDDEN,
    ),
    Claim(
        id="T3.4.3",
        exhibit="theory_inflation",
        place="Corollary 3.4.3",
        says="With eigenvalues 1/i, SGD rivals ridge regression with log^2 N times the samples.",
        statistic=RISK_RATIO,
        measure=growth_of_risk_ratio,
        criterion=at_most(0.1, refuted_above=0.5),
        controls=[IDLE_SGD, UNINFLATED_SGD],
        where={"theorem": "3.4.3"},
        remark=HIDDEN,
    ),
    Claim(
        id="T3.4.4",
        exhibit="theory_inflation",
        place="Corollary 3.4.4",
        says="With eigenvalues 1/i and a random, rotation-invariant w*, SGD rivals ridge "
        "regression with as many samples.",
        statistic=RISK_RATIO,
        measure=growth_of_risk_ratio,
        criterion=at_most(0.1, refuted_above=0.5),
        controls=[IDLE_SGD],
        where={"theorem": "3.4.4"},
        remark=HIDDEN,
    ),
    Claim(
        id="T3.4.5",
        exhibit="theory_inflation",
        place="Theorem 3.4.5",
        says="On one problem with Gaussian data, ridge regression needs about the square of SGD's "
        "samples.",
        statistic=RISK_RATIO,
        measure=growth_of_risk_ratio,
        criterion=at_most(0.1, refuted_above=0.5),
        controls=[IDLE_SGD],
        where={"theorem": "3.4.5"},
        remark=HIDDEN,
    ),
    Claim(
        id="T3.4.6",
        exhibit="theory_inflation",
        place="Theorem 3.4.6",
        says="If w* lies in the top directions, SGD rivals ridge regression with as many samples.",
        statistic=RISK_RATIO,
        measure=growth_of_risk_ratio,
        criterion=at_most(0.1, refuted_above=0.5),
        controls=[IDLE_SGD],
        where={"theorem": "3.4.6"},
        remark=HIDDEN,
    ),
    Claim(
        id="T3.7.1",
        exhibit="theory_orders",
        place="Theorem 3.7.1",
        says="At the step size 1 / (3 tr H), the risk of tail-averaged SGD is at most a constant "
        "times a bias term plus a variance term.",
        statistic="log-log slope, on N, of the largest ratio of risk to order, over two spectra "
        "and every w* and noise",
        measure=growth_of_sgd_over_order,
        criterion=at_most(0.1, refuted_above=0.5),
        controls=[
            instead("the order without its bias term", worst_ratio="worst_ratio_without_bias")
        ],
        remark=f"{HIDDEN} SGD's risk is exact, so no seed bears on it. Our copy of the theorem "
        "allows three times this step, at which the exact risk can diverge. The slip may be the "
        "text extraction's.",
        post_hoc="We first judged six fixed problems. They passed, but so did the order without "
        "its bias term, so we now take the worst w* at each N.",
        earlier=("six fixed problems", INCONCLUSIVE),
    ),
    Claim(
        id="T3.7.2",
        exhibit="theory_orders",
        place="Theorem 3.7.2",
        says="The risk of ridge regression is at least a constant times a bias term plus a "
        "variance term.",
        statistic="log-log slope, on N, of the largest ratio of order to risk, over six problems "
        "and two penalties",
        measure=growth_of_order_over_ridge,
        criterion=at_most(0.1, refuted_above=0.5),
        controls=[instead("the order for sqrt(N) samples", ridge_order="ridge_wrong_order")],
        remark=f"{HIDDEN} The constant b is 2.",
        post_hoc="Up to N = 2,048 it was inconclusive, with an interval from 0.003 to 0.15. We "
        "then went on to N = 16,384 on fresh seeds, and kept the criterion.",
        earlier=("sizes up to 2,048", INCONCLUSIVE),
    ),
]
