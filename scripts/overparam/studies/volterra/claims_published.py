"""Volterra Figure 2 beside its published points. These are comparisons, and none is counted."""

import math

import numpy as np
import pandas as pd

from overparam.review.claims import (
    Claim,
    Control,
    above,
    at_most,
    below,
)
from overparam.review.estimates import Estimate, log_slope, mean
from overparam.studies.volterra.exhibits import RESOLVENT, RESOLVENT_SAMPLES

SISTER = 'The published values were read from a sister paper, "High-dimensional Optimization".'
FITTED = (
    "The paper states no z or scaling. We fitted ours to these very points, so agreement is no "
    "test."
)
MAY_BE_OURS = "The paper gives no z, scaling or random features, so the miss may be ours."
TOO_SLOW = (
    "The points are below n^-1/4 at the sizes shown, but fall too slowly to stay so. This is "
    "about the figure as evidence, and not about the condition itself."
)


def typical_factor(rows: pd.DataFrame) -> Estimate:
    gaps = (rows["value"] / rows["paper_value"]).transform("log").abs()
    return Estimate(*np.exp(mean(gaps.groupby(rows["draw"]).mean())))


def points_of(series: str) -> Control:
    points = dict(zip(RESOLVENT_SAMPLES, RESOLVENT[series][1], strict=True))
    return Control(
        "the published points of another series",
        lambda rows: rows.assign(paper_value=rows["samples"].map(points)),
    )


def published_slope(rows: pd.DataFrame) -> Estimate:
    return log_slope(RESOLVENT_SAMPLES, RESOLVENT[rows["series"].iloc[0]][1])


def points_below_limit(rows: pd.DataFrame) -> str:
    points = np.array(RESOLVENT[rows["series"].iloc[0]][1])
    below_limit = (points < np.array(RESOLVENT_SAMPLES) ** -0.25).sum()
    return f"{below_limit} of the {len(points)} points are below n^-1/4 itself."


CLAIMS = [
    Claim(
        id="V2-points-cifar",
        exhibit="volterra_fig_2",
        place="Volterra Figure 2",
        says="CIFAR's pixels give the published resolvent entries.",
        statistic="typical factor between our entry at z and the published one",
        measure=typical_factor,
        criterion=at_most(1.5, refuted_above=math.inf),
        controls=[points_of("mnist")],
        where={"series": "cifar"},
        remark=SISTER,
        post_hoc=FITTED,
        cause=MAY_BE_OURS,
        counted=False,
    ),
    Claim(
        id="V2-caption-cifar",
        exhibit="volterra_fig_2",
        place="Volterra Figure 2",
        says="The published points show that CIFAR's pixels meet the off-diagonal condition.",
        statistic="log-log slope of the published points on n",
        measure=published_slope,
        criterion=below(-0.25),
        controls=[Control("the published points of another series", where={"series": "mnist"})],
        where={"series": "cifar"},
        paper=RESOLVENT["cifar"][0],
        remark=f"No run of ours is in this. {SISTER}",
        detail=points_below_limit,
        cause=TOO_SLOW,
        counted=False,
        on_published=True,
    ),
    Claim(
        id="V2-points-cifar-features",
        exhibit="volterra_fig_2",
        place="Volterra Figure 2",
        says="CIFAR's random features give the published resolvent entries.",
        statistic="typical factor between our entry at z and the published one",
        measure=typical_factor,
        criterion=at_most(1.5, refuted_above=math.inf),
        controls=[points_of("mnist")],
        where={"series": "cifar_features"},
        remark=SISTER,
        post_hoc=FITTED,
        cause=MAY_BE_OURS,
        counted=False,
    ),
    Claim(
        id="V2-caption-cifar-features",
        exhibit="volterra_fig_2",
        place="Volterra Figure 2",
        says="The published points show that CIFAR's random features meet the off-diagonal "
        "condition.",
        statistic="log-log slope of the published points on n",
        measure=published_slope,
        criterion=below(-0.25),
        controls=[Control("the published points of another series", where={"series": "mnist"})],
        where={"series": "cifar_features"},
        paper=RESOLVENT["cifar_features"][0],
        remark=f"No run of ours is in this. {SISTER}",
        detail=points_below_limit,
        cause=TOO_SLOW,
        counted=False,
        on_published=True,
    ),
    Claim(
        id="V2-points-mnist",
        exhibit="volterra_fig_2",
        place="Volterra Figure 2",
        says="MNIST's pixels, outliers included, give the published resolvent entries.",
        statistic="typical factor between our entry at z and the published one",
        measure=typical_factor,
        criterion=at_most(1.5, refuted_above=math.inf),
        controls=[points_of("cifar")],
        where={"series": "mnist"},
        remark=SISTER,
        post_hoc=FITTED,
        cause=MAY_BE_OURS,
        counted=False,
    ),
    Claim(
        id="V2-caption-mnist",
        exhibit="volterra_fig_2",
        place="Volterra Figure 2",
        says="The published points show that MNIST's pixels, outliers included, break the "
        "off-diagonal condition.",
        statistic="log-log slope of the published points on n",
        measure=published_slope,
        criterion=above(-0.25),
        controls=[Control("the published points of another series", where={"series": "mnist_cut"})],
        where={"series": "mnist"},
        paper=RESOLVENT["mnist"][0],
        remark=f"No run of ours is in this. {SISTER}",
        detail=points_below_limit,
        cause=TOO_SLOW,
        counted=False,
        on_published=True,
    ),
    Claim(
        id="V2-points-mnist-cut",
        exhibit="volterra_fig_2",
        place="Volterra Figure 2",
        says="MNIST's pixels, without the largest 0.01% of the entries, give the published "
        "resolvent entries.",
        statistic="typical factor between our entry at z and the published one",
        measure=typical_factor,
        criterion=at_most(1.5, refuted_above=math.inf),
        controls=[points_of("mnist")],
        where={"series": "mnist_cut"},
        remark=SISTER,
        post_hoc=FITTED,
        cause=MAY_BE_OURS,
        counted=False,
    ),
    Claim(
        id="V2-caption-mnist-cut",
        exhibit="volterra_fig_2",
        place="Volterra Figure 2",
        says="The published points show that MNIST's pixels, without the largest 0.01% of the "
        "entries, meet the off-diagonal condition.",
        statistic="log-log slope of the published points on n",
        measure=published_slope,
        criterion=below(-0.25),
        controls=[Control("the published points of another series", where={"series": "mnist"})],
        where={"series": "mnist_cut"},
        paper=RESOLVENT["mnist_cut"][0],
        remark=f"No run of ours is in this. {SISTER}",
        detail=points_below_limit,
        cause=TOO_SLOW,
        counted=False,
        on_published=True,
    ),
    Claim(
        id="V2-points-mnist-features-cut",
        exhibit="volterra_fig_2",
        place="Volterra Figure 2",
        says="MNIST's random features, without the largest 0.01% of the entries, give the "
        "published resolvent entries.",
        statistic="typical factor between our entry at z and the published one",
        measure=typical_factor,
        criterion=at_most(1.5, refuted_above=math.inf),
        controls=[points_of("mnist")],
        where={"series": "mnist_features_cut"},
        remark=SISTER,
        post_hoc=FITTED,
        cause=MAY_BE_OURS,
        counted=False,
    ),
    Claim(
        id="V2-caption-mnist-features-cut",
        exhibit="volterra_fig_2",
        place="Volterra Figure 2",
        says="The published points show that MNIST's random features, without the largest 0.01% of "
        "the entries, meet the off-diagonal condition.",
        statistic="log-log slope of the published points on n",
        measure=published_slope,
        criterion=below(-0.25),
        controls=[Control("the published points of another series", where={"series": "mnist"})],
        where={"series": "mnist_features_cut"},
        paper=RESOLVENT["mnist_features_cut"][0],
        remark=f"No run of ours is in this. {SISTER}",
        detail=points_below_limit,
        cause=TOO_SLOW,
        counted=False,
        on_published=True,
    ),
]
