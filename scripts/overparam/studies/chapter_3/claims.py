"""Chapter 3's claims."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from overparam.review.claims import HIDDEN, Claim, Control, Criterion, above, at_most, instead
from overparam.review.estimates import Estimate, exact, log_slope
from overparam.studies.chapter_3.names import (
    THEOREMS,
)


def chapter_3() -> Iterator[Claim]:
    def advantage(rows: pd.DataFrame) -> Estimate:
        last = rows.sort_values("n_sgd").iloc[-1]
        return Estimate(*(last[["n_ridge", "n_ridge_low", "n_ridge_high"]] / last["n_sgd"]))

    def wasteful(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(n_ridge=(rows["n_ridge"] * rows["n_ridge"].min()) ** 0.5)

    for decay, spectrum in ((1, "1/i"), (2, "1/i^2")):
        yield Claim(
            id=f"3.1-linear-decay{decay}",
            exhibit="fig_3_1",
            place="Section 3.4",
            says=f"With eigenvalues {spectrum} and w* = 1, SGD trails ridge by about a constant factor.",
            statistic="log-log slope of ridge's sample size on SGD's",
            measure=lambda rows: log_slope(rows["n_sgd"], rows["n_ridge"]),
            criterion=Criterion(0.8, 1.25),
            controls=[
                Control("an SGD whose extra samples count only by their square root", wasteful)
            ],
            where={"spectrum_decay": decay, "target_decay": 0},
        )
        yield Claim(
            id=f"3.1-head-decay{decay}",
            exhibit="fig_3_1",
            place="Section 3.4",
            says=f"With eigenvalues {spectrum} and w* in the top directions, SGD is far ahead of ridge.",
            statistic="ridge's sample size over SGD's, at the largest size",
            measure=advantage,
            criterion=above(2),
            controls=[
                Control("w* = 1, which is not in the top directions", where={"target_decay": 0})
            ],
            where={"spectrum_decay": decay, "target_decay": 10},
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
    idle = instead("an SGD that learns nothing", sgd_risk="null_risk")
    uninflated = instead("SGD with only ridge's samples", sgd_risk="sgd_risk_uninflated")
    for theorem, place in THEOREMS.items():
        yield Claim(
            id=f"T{theorem}",
            exhibit="theory_inflation",
            place=place,
            says=says[theorem],
            statistic="log-log slope, on N, of SGD's risk over ridge's at the stated sample sizes",
            measure=lambda rows: log_slope(rows["size"], rows["sgd_risk"] / rows["ridge_risk"]),
            criterion=at_most(0.1, refuted_above=0.5),
            controls=[idle, uninflated] if theorem in ("3.4.2", "3.4.3") else [idle],
            where={"theorem": theorem},
            remark=HIDDEN,
        )


def orders() -> Iterator[Claim]:
    def growth(smaller: str, larger: str, rows: pd.DataFrame) -> Estimate:
        worst = (rows[smaller] / rows[larger]).groupby([rows["size"], rows["seed"]]).max()
        return log_slope(worst.index.get_level_values(0), worst)

    yield Claim(
        id="T3.7.1",
        exhibit="theory_orders",
        place="Theorem 3.7.1",
        says="The risk of tail-averaged SGD is at most a constant times the stated order.",
        statistic="log-log slope, on N, of the largest ratio of risk to order over six problems",
        measure=lambda rows: exact(growth("sgd_risk", "sgd_order", rows).value),
        criterion=at_most(0.1, refuted_above=0.5),
        controls=[instead("the order for N^2 samples", sgd_order="sgd_wrong_order")],
        remark=HIDDEN,
    )
    yield Claim(
        id="T3.7.2",
        exhibit="theory_orders",
        place="Theorem 3.7.2",
        says="The risk of ridge regression is at least a constant times the stated order.",
        statistic="log-log slope, on N, of the largest ratio of order to risk over problems and penalties",
        measure=partial(growth, "ridge_order", "ridge_risk"),
        criterion=at_most(0.1, refuted_above=0.5),
        controls=[instead("the order for sqrt(N) samples", ridge_order="ridge_wrong_order")],
        remark=f"{HIDDEN} The constant b is 2.",
    )


CLAIMS = [*chapter_3(), *inflation(), *orders()]
