"""Chapter 5's claims."""

import math
from functools import partial

import numpy as np
import pandas as pd

from overparam.review.claims import (
    HIDDEN,
    Claim,
    Control,
    at_most,
    below,
    in_reverse,
    instead,
    shuffled,
)
from overparam.review.conditions import Condition
from overparam.review.estimates import Estimate, log_slope, mean
from overparam.studies.chapter_5.exhibits import WIDTHS

NO_WIDER_MODEL = "None: we have no network whose least width is known to grow faster."
VACUOUS = f"{HIDDEN} At these sizes the bound itself is above 1."
FALLS_MORE_SLOWLY = (
    "The test error falls more slowly than stated. The theorem has a floor and hides constants, "
    "and at these sizes its bound is above 1, so that refutes nothing."
)
OTHER_SIZES = [shuffled("samples", "sample sizes"), in_reverse("samples", "sample sizes")]
UNTRAINED_LOSS = math.log(2)  # That of a network whose outputs are all 0.
LEAST_RADIUS = (
    "We first judged the loss at the stated radius. That passed, but it measured where our solver "
    "stopped, and passed with a constant for the radius's factor too. We now judge the least "
    "radius, on fresh seeds."
)


def growth_of_least_width(rows: pd.DataFrame) -> Estimate:
    """A search that found no width counts with the next one, and leaves the interval open above."""
    beyond = min(width for width in WIDTHS if width > rows["max_width"].max())
    found = log_slope(rows["samples"], rows["least_width"].fillna(beyond))
    return found._replace(high=math.inf) if rows["least_width"].isna().any() else found


def in_proportion(rows: pd.DataFrame) -> pd.DataFrame:
    """What the search would find if each seed's least width grew as n does."""
    first = rows.sort_values("samples", kind="stable").groupby("seed").transform("first")
    needed = first["least_width"] * rows["samples"] / first["samples"]
    return rows.assign(least_width=needed.where(needed <= rows["max_width"]))


def growth_beyond_log_cubed(rows: pd.DataFrame) -> Estimate:
    return log_slope(rows["samples"], rows["least_width"] / np.log(rows["samples"]) ** 3)


def steps_of_the_fits(rows: pd.DataFrame) -> str:
    fits = rows[rows["least_width"].notna()]
    if fits.empty:
        return ""
    last = fits[fits["samples"] == fits["samples"].max()]
    steps = [used[-1] for used in last["iterations_used"]]
    return (
        f"At n = {last['samples'].iloc[0]:,} the fits took {min(steps):,} to {max(steps):,} of the "
        f"{last['max_iterations'].iloc[0]:,} steps allowed."
    )


def promise(rows: pd.DataFrame) -> pd.Series:
    """3 times the lower end of eps_NTRF, or NaN where that asks for no training."""
    promised = 3 * (rows["ntrf_loss"] - rows["ntrf_gap"]).clip(lower=1e-12)
    return promised.where(promised < UNTRAINED_LOSS)


def loss_over_promise(rows: pd.DataFrame) -> Estimate:
    return mean((rows["gd_loss"] / promise(rows)).groupby(rows["seed"]).max().dropna())


def promises_nothing(rows: pd.DataFrame) -> str:
    if promise(rows).isna().all():
        return "At these radii the theorem promises no more than an untrained network gives."
    return ""


def stopped_early(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(gd_loss=rows.groupby("seed")["gd_loss"].transform("max"))


def conditions_of(step_size: str, rows: pd.DataFrame) -> list[Condition]:
    """Those of Theorems 5.3.4 and 5.3.5, whose rules for the step size differ."""
    width = f"m = {rows['width'].min():.0f}; the polynomial is not given"
    return [
        Condition("Every input has the norm 1", "the inputs are scaled to it", True),
        Condition("m ≥ poly(R, L) log^(4/3)(n / δ)", width, None),
        Condition(f"The step size is of the order of {step_size}", "set by this formula", True),
    ]


def tightest(rows: pd.DataFrame, swept: str) -> pd.DataFrame:
    """For each seed and value of `swept`, the row that needs most of the stated radius."""
    rows = rows.assign(share=rows["least_radius"] / rows["radius"])
    return rows.sort_values("share", kind="stable").drop_duplicates([swept, "seed"], keep="last")


def growth_with_inverse_margin(rows: pd.DataFrame) -> Estimate:
    rows = tightest(rows, "margin")
    return log_slope(rows["factor"], rows["share"])


def growth_with_samples(rows: pd.DataFrame) -> Estimate:
    rows = tightest(rows, "examples")
    return log_slope(rows["examples"], rows["share"])


def share_of_stated_radius(rows: pd.DataFrame) -> str:
    share, largest = rows["least_radius"] / rows["radius"], tightest(rows, "examples")
    growth = log_slope(largest["examples"], largest["least_radius"]).value
    return (
        f"With its constant at 1, the stated radius is {1 / share.max():.3g} to "
        f"{1 / share.min():.3g} times the least. Where it is tightest, the least radius grows as "
        f"n^{growth:.2f}."
    )


CLAIMS = [
    Claim(
        id="5.1-sublinear",
        exhibit="fig_5_1",
        place="Section 5.5",
        says="The least width at which a ReLU network fits n images grows more slowly than "
        "sqrt(n).",
        statistic="log-log slope of each seed's least width on n",
        measure=growth_of_least_width,
        criterion=below(0.5),
        controls=[Control("widths in proportion to n, as far as the search goes", in_proportion)],
        remark="The paper's polylogarithm is a stronger claim, which these sizes cannot decide.",
        post_hoc="We first asked for a slope below 1, which a search that ends at width 128 could "
        "not have missed. We then asked for less than 0.5, after seeing the slope.",
    ),
    Claim(
        id="5.1-polylog",
        exhibit="fig_5_1",
        place="Section 5.5",
        says="The least width at which a ReLU network fits n images grows no faster than log^3 n.",
        statistic="log-log slope of the least width / log^3 n on n",
        measure=growth_beyond_log_cubed,
        criterion=at_most(0),
        controls=NO_WIDER_MODEL,
        remark="It is not counted, because the slope may measure our training and not the "
        "network. At small n, narrow networks fail because their units die. At the largest n, the "
        "fits take most of the steps that we allow. Nor can two decades of n tell a polylogarithm "
        "from a small power.",
        post_hoc="It was reproduced, and we took it out of the count after reading its runs.",
        detail=steps_of_the_fits,
        counted=False,
    ),
    Claim(
        id="T5.3.3",
        exhibit="theory_ntrf",
        place="Theorem 5.3.3",
        says="Within the stated number of steps, GD reaches 3 times the best loss of the network's "
        "linearisation near its start.",
        statistic="largest ratio of GD's loss to 3 times that loss, over the radii at which this "
        "promise is below log 2",
        measure=loss_over_promise,
        criterion=at_most(1, refuted_above=10),
        controls=[
            Control("GD stopped after the steps that the least radius allows", stopped_early),
            Control("an untrained network", lambda rows: rows.assign(gd_loss=UNTRAINED_LOSS)),
        ],
        where={"panel": "optimisation"},
        remark="The step size and the step count hide constants, which we set to 1. An "
        "untrained network has a loss of about log 2, so a promise above that asks for nothing. It "
        "is not counted, because with the hidden constants even that network would not refute it.",
        post_hoc="We first took every radius. The largest ratio then came from one at which an "
        "untrained network keeps the promise too. We now leave such radii out, on fresh seeds. "
        "That passed too, and we then took it out of the count.",
        untestable=promises_nothing,
        counted=False,
    ),
    Claim(
        id="T5.6-linearisation",
        exhibit="theory_ntrf",
        place="Section 5.6.1",
        says="A network's distance from its linearisation falls with the width m at least as fast "
        "as m^-1/6.",
        statistic="log-log slope of the error on the width",
        measure=lambda rows: log_slope(rows["width"], rows["linearisation_error"]),
        criterion=at_most(-1 / 6, refuted_above=0),
        controls=[shuffled("width", "widths"), in_reverse("width", "widths")],
        where={"panel": "linearisation"},
        remark=f"{HIDDEN} The error is measured along the gradient, not over the whole ball.",
    ),
    Claim(
        id="T5.3.4",
        exhibit="theory_ntrf",
        place="Theorem 5.3.4",
        says="The test error of a ReLU network trained by GD on n examples falls as n^-1/2, down "
        "to a floor.",
        statistic="log-log slope of the test error on n",
        measure=lambda rows: log_slope(rows["samples"], rows["gd_error"]),
        criterion=at_most(-0.5, refuted_above=0),
        controls=OTHER_SIZES,
        where={"panel": "generalisation"},
        conditions=partial(conditions_of, "1 / (L m)"),
        remark=VACUOUS,
        cause=FALLS_MORE_SLOWLY,
    ),
    Claim(
        id="T5.3.5",
        exhibit="theory_ntrf",
        place="Theorem 5.3.5",
        says="The test error of a ReLU network after one pass of SGD over n examples falls as 1 / "
        "n, down to a floor.",
        statistic="log-log slope of the test error on n",
        measure=lambda rows: log_slope(rows["samples"], rows["online_error"]),
        criterion=at_most(-1, refuted_above=0),
        controls=OTHER_SIZES,
        where={"panel": "online"},
        conditions=partial(conditions_of, "min(L R² / (n ε), 1 / L) / m"),
        remark=VACUOUS,
        cause=FALLS_MORE_SLOWLY,
    ),
    Claim(
        id="T5.4.2",
        exhibit="theory_separation",
        place="Proposition 5.4.2",
        says="If the gradients at the start separate the data by a margin gamma, the linearised "
        "network fits them within a radius of about 1 / gamma.",
        statistic="log-log slope, on 1 / gamma, of the largest ratio of the least radius to the "
        "stated one",
        measure=growth_with_inverse_margin,
        criterion=at_most(0.1, refuted_above=0.5),
        controls=[instead("the radius with a constant for its 1 / gamma", radius="logarithms")],
        where={"proposition": "5.4.2", "panel": "least radius"},
        remark="It is not counted, because it could hardly have failed. The margin is measured on "
        "the same gradients as the radius, and a margin gives such a radius almost by definition. "
        "It checks our two solvers against each other.",
        post_hoc=f"{LEAST_RADIUS} That passed too, and we then took it out of the count.",
        detail=share_of_stated_radius,
        counted=False,
    ),
    Claim(
        id="T5.4.4",
        exhibit="theory_separation",
        place="Proposition 5.4.4",
        says="If an infinitely wide two-layer linearisation separates the data by a margin gamma, "
        "a finite one fits them within a radius of about 1 / gamma.",
        statistic="log-log slope, on 1 / gamma, of the largest ratio of the least radius to the "
        "stated one",
        measure=growth_with_inverse_margin,
        criterion=at_most(0.1, refuted_above=0.5),
        controls=[instead("the radius with a constant for its 1 / gamma", radius="logarithms")],
        where={"proposition": "5.4.4", "panel": "least radius"},
        remark=HIDDEN,
        post_hoc=LEAST_RADIUS,
        detail=share_of_stated_radius,
    ),
    Claim(
        id="T5.4.6",
        exhibit="theory_separation",
        place="Proposition 5.4.6",
        says="Even with random labels, the linearised network fits n points within a radius of "
        "at most about n^1.5.",
        statistic="log-log slope, on n, of the largest ratio of the least radius to the stated one",
        measure=growth_with_samples,
        criterion=at_most(0.1, refuted_above=0.5),
        controls=[
            instead("the radius with a constant for its n^1.5 / sqrt(phi)", radius="logarithms")
        ],
        where={"proposition": "5.4.6", "panel": "least radius"},
        remark=f"{HIDDEN} The width is far below the proposition's. The proposition covers the "
        "worst data, and random points are not that, so a slower growth here does not show that it "
        "is loose.",
        post_hoc=LEAST_RADIUS,
        detail=share_of_stated_radius,
    ),
]
