"""Chapter 3's claims."""

from collections.abc import Iterator

import pandas as pd

from overparam.review.claims import HIDDEN, Claim, Criterion, above, at_most
from overparam.review.estimates import Estimate, log_slope
from overparam.studies.chapter_3.names import (
    THEOREMS,
)


def chapter_3() -> Iterator[Claim]:
    def advantage(rows: pd.DataFrame) -> Estimate:
        last = rows.sort_values("n_sgd").iloc[-1]
        return Estimate(*(last[["n_ridge", "n_ridge_low", "n_ridge_high"]] / last["n_sgd"]))

    for decay, spectrum in ((1, "1/i"), (2, "1/i^2")):
        yield Claim(
            f"3.1-linear-decay{decay}",
            "fig_3_1",
            "Section 3.4",
            f"With eigenvalues {spectrum} and w* = 1, SGD trails ridge by about a constant factor.",
            "log-log slope of ridge's sample size on SGD's",
            lambda rows: log_slope(rows["n_sgd"], rows["n_ridge"]),
            Criterion(0.8, 1.25),
            {"spectrum_decay": decay, "target_decay": 0},
        )
        yield Claim(
            f"3.1-head-decay{decay}",
            "fig_3_1",
            "Section 3.4",
            f"With eigenvalues {spectrum} and w* in the top directions, SGD is far ahead of ridge.",
            "ridge's sample size over SGD's, at the largest size",
            advantage,
            above(2),
            {"spectrum_decay": decay, "target_decay": 10},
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


CLAIMS = [*chapter_3(), *inflation()]
