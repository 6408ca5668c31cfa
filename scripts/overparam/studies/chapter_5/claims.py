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
        id="5.1-sublinear",
        exhibit="fig_5_1",
        place="Section 5.5",
        says="The width that fits the sample grows more slowly than the sample.",
        statistic="log-log slope of each seed's least width on n",
        measure=growth,
        criterion=below(1),
        controls=[Control("a width that grows as n from its first size", partial(growing, 1))],
    )
    yield Claim(
        id="5.1-polylog",
        exhibit="fig_5_1",
        place="Section 5.5",
        says="That width grows no faster than log^3 n, the steepest logarithmic reference.",
        statistic="log-log slope of the least width / log^3 n on n",
        measure=beyond_log_cubed,
        criterion=at_most(0),
        controls=[
            Control("a width that grows as n^(3/4) from its first size", partial(growing, 0.75))
        ],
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
        id="T5.3.3",
        exhibit="theory_ntrf",
        place="Theorem 5.3.3",
        says="GD reaches 3 eps_NTRF within the order of L^2 R^2 / eps_NTRF steps.",
        statistic="largest ratio, over the radii, of GD's loss to 3 eps_NTRF",
        measure=against_promise,
        criterion=at_most(1, refuted_above=10),
        controls=[Control("GD stopped after the steps that the least radius allows", stopped)],
        where={"panel": "optimisation"},
        remark="The step size and the step count hide constants, which we set to 1.",
    )
    yield Claim(
        id="T5.6-linearisation",
        exhibit="theory_ntrf",
        place="Section 5.6.1",
        says="The linearisation error falls at least as fast as m^(-1/6).",
        statistic="log-log slope of the error on the width",
        measure=partial(slope, "width", "linearisation_error"),
        criterion=at_most(-1 / 6, refuted_above=0),
        controls=[shuffled("width", "widths")],
        where={"panel": "linearisation"},
        remark=f"{HIDDEN} The error is measured along the gradient, not over the whole ball.",
    )
    for place, name, panel, column, rate in (
        ("5.3.4", "GD", "generalisation", "gd_error", -0.5),
        ("5.3.5", "Online SGD", "online", "online_error", -1),
    ):
        yield Claim(
            id=f"T{place}",
            exhibit="theory_ntrf",
            place=f"Theorem {place}",
            says=f"{name}'s test error falls as n^{rate:g}, down to a floor.",
            statistic="log-log slope of the test error on n",
            measure=partial(slope, "samples", column),
            criterion=at_most(rate, refuted_above=0),
            controls=[shuffled("samples", "sample sizes")],
            where={"panel": panel},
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
            id=f"T{number}",
            exhibit="theory_separation",
            place=f"Proposition {number}",
            says=f"Where {data}, a {radius} radius brings eps_NTRF down to any epsilon.",
            statistic="largest ratio of eps_NTRF to epsilon, over the targets",
            measure=against_target,
            criterion=at_most(1, refuted_above=math.inf),
            controls=[instead(f"the radius without its {factor}", ntrf_loss="wrong_ntrf_loss")],
            where={"proposition": number},
            remark="The radius hides a constant, which we set to 1."
            + " The width is far below the proposition's." * (number == "5.4.6"),
        )


CLAIMS = [*chapter_5(), *ntrf(), *separation()]
