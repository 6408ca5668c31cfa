"""Chapter 5's claims."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from overparam.review.claims import HIDDEN, Claim, Control, at_most, below, instead, shuffled
from overparam.review.estimates import Estimate, log_slope, mean


def chapter_5() -> Iterator[Claim]:
    def growth(rows: pd.DataFrame) -> Estimate:
        return log_slope(rows["samples"], rows["least_width"])

    def beyond_log_cubed(rows: pd.DataFrame) -> Estimate:
        return log_slope(rows["samples"], rows["least_width"] / np.log(rows["samples"]) ** 3)

    def growing(power: float, rows: pd.DataFrame) -> pd.DataFrame:
        first = rows.sort_values("samples").groupby("seed")["least_width"].transform("first")
        return rows.assign(least_width=first * (rows["samples"] / rows["samples"].min()) ** power)

    yield Claim(
        "5.1-sublinear",
        "fig_5_1",
        "Section 5.5",
        "The width that fits the sample grows more slowly than the sample.",
        "log-log slope of each seed's least width on n",
        growth,
        below(1),
        [Control("a width that grows as n from its first size", partial(growing, 1))],
    )
    yield Claim(
        "5.1-polylog",
        "fig_5_1",
        "Section 5.5",
        "That width grows no faster than log^3 n, the steepest logarithmic reference.",
        "log-log slope of the least width / log^3 n on n",
        beyond_log_cubed,
        at_most(0),
        [Control("a width that grows as n^(3/4) from its first size", partial(growing, 0.75))],
        remark="Over two decades of n, a polylogarithm cannot be told from a small power.",
    )


def ntrf() -> Iterator[Claim]:
    def against_promise(rows: pd.DataFrame) -> Estimate:
        ratios = rows["gd_loss"] / (3 * (rows["ntrf_loss"] - rows["ntrf_gap"]).clip(lower=1e-12))
        return mean(ratios.groupby(rows["seed"]).max())

    def stopped(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(gd_loss=rows.groupby("seed")["gd_loss"].transform("max"))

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
        [Control("GD stopped after the steps that the least radius allows", stopped)],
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
        [shuffled("width", "widths")],
        {"panel": "linearisation"},
        remark=f"{HIDDEN} The error is measured along the gradient, not over the whole ball.",
    )
    for place, name, panel, column, rate in (
        ("5.3.4", "GD", "generalisation", "gd_error", -0.5),
        ("5.3.5", "Online SGD", "online", "online_error", -1),
    ):
        yield Claim(
            f"T{place}",
            "theory_ntrf",
            f"Theorem {place}",
            f"{name}'s test error falls as n^{rate:g}, down to a floor.",
            "log-log slope of the test error on n",
            partial(slope, "samples", column),
            at_most(rate, refuted_above=0),
            [shuffled("samples", "sample sizes")],
            {"panel": panel},
            remark=f"{HIDDEN} At these sizes the bound itself is above 1.",
        )


def separation() -> Iterator[Claim]:
    def against_target(rows: pd.DataFrame) -> Estimate:
        return mean((rows["ntrf_loss"] / rows["target_loss"]).groupby(rows["seed"]).max())

    for number, data, radius, factor in (
        ("5.4.2", "the tangent features separate the data by gamma", "logarithmic", "1 / gamma"),
        ("5.4.4", "a shallow tangent model separates the data", "logarithmic", "1 / gamma"),
        ("5.4.6", "the classes are merely phi apart", "polynomial", "n^1.5 / sqrt(phi)"),
    ):
        yield Claim(
            f"T{number}",
            "theory_separation",
            f"Proposition {number}",
            f"Where {data}, a {radius} radius brings eps_NTRF down to any epsilon.",
            "largest ratio of eps_NTRF to epsilon, over the targets",
            against_target,
            at_most(1, refuted_above=math.inf),
            [instead(f"the radius without its {factor}", ntrf_loss="wrong_ntrf_loss")],
            {"proposition": number},
            remark="The radius hides a constant, which we set to 1."
            + " The width is far below the proposition's." * (number == "5.4.6"),
        )


CLAIMS = [*chapter_5(), *ntrf(), *separation()]
