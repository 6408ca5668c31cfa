"""Images beside the Volterra paper's assumptions. These are comparisons, and none is counted."""

from functools import partial

import pandas as pd

from overparam.review.claims import Claim, Control, above, below, shuffled
from overparam.review.estimates import Estimate, log_slope

ON_CONTOUR = "log-log slope, on n, of the condition's largest value over the contour"
BOUNDED = (
    "It is not counted, because the slope follows largely from our scaling of A to the norm 1. "
    "That leaves little but the top few directions: five rows, repeated, meet the off-diagonal "
    "condition, and in a trial Gaussian rows did not. The paper states no scaling."
)
CIFAR_10 = "CIFAR-10 stands in for CIFAR-5M, unless the exhibit names that as its data."
NOT_CLAIMED = "The paper assumes this condition, and does not say that these data meet it."
ON_THE_CONTOUR = (
    "We first judged the single point z = -1/2, without scaling A. We then moved to the contour "
    "and the bounded norm that Assumptions 1 and 3 state, and later took it out of the count."
)
BY_CHANCE = shuffled("samples", "sizes", by="draw")


def slope_on_contour(rows: pd.DataFrame) -> Estimate:
    return log_slope(rows["samples"], rows["contour_value"])


def no_contour(rows: pd.DataFrame) -> str:
    return "No point of the contour was measured." if rows["contour_value"].isna().all() else ""


def levels(rows: pd.DataFrame, column: str = "contour_value") -> str:
    n = rows["samples"].max()
    value = rows.loc[rows["samples"] == n, column].mean()
    return f"At n = {n:,} the value is {value:.2g}, and the limit n^-1/4 is {n**-0.25:.2g}."


def slope_on_pixels(condition: str, rows: pd.DataFrame) -> Estimate:
    pixels = rows[rows["random_features"] == 0]
    return log_slope(pixels["samples"], pixels[condition])


def level_and_features(condition: str, rows: pd.DataFrame) -> str:
    pixels, features = rows[rows["random_features"] == 0], rows[rows["random_features"] > 0]
    growth = log_slope(features["samples"], features[condition]).value
    return f"{levels(pixels, condition)} With random features the slope is {growth:.2f}."


CLAIMS = [
    Claim(
        id="V2-cifar",
        exhibit="volterra_fig_2",
        place="Volterra Figure 2",
        says="CIFAR's pixels meet the condition that the resolvent's off-diagonal entries be "
        "small.",
        statistic=ON_CONTOUR,
        measure=slope_on_contour,
        criterion=below(-0.25),
        controls=[BY_CHANCE],
        where={"series": "cifar"},
        remark=f"{BOUNDED} {CIFAR_10}",
        post_hoc=f"{ON_THE_CONTOUR} At z = -1/2 the slope was -0.08: not reproduced.",
        untestable=no_contour,
        detail=levels,
        counted=False,
    ),
    Claim(
        id="V2-cifar-features",
        exhibit="volterra_fig_2",
        place="Volterra Figure 2",
        says="CIFAR's random features meet the condition that the resolvent's off-diagonal entries "
        "be small.",
        statistic=ON_CONTOUR,
        measure=slope_on_contour,
        criterion=below(-0.25),
        controls=[BY_CHANCE],
        where={"series": "cifar_features"},
        remark=f"{BOUNDED} {CIFAR_10}",
        post_hoc=f"{ON_THE_CONTOUR} At z = -1/2 the slope was 0.10: not reproduced.",
        untestable=no_contour,
        detail=levels,
        counted=False,
    ),
    Claim(
        id="V2-mnist",
        exhibit="volterra_fig_2",
        place="Volterra Figure 2",
        says="MNIST's pixels, outliers included, break the condition that the resolvent's "
        "off-diagonal entries be small.",
        statistic=ON_CONTOUR,
        measure=slope_on_contour,
        criterion=above(-0.25),
        controls=[Control("the entries without the largest 0.01%", where={"series": "mnist_cut"})],
        where={"series": "mnist"},
        remark=BOUNDED,
        post_hoc=f"{ON_THE_CONTOUR} At z = -1/2 it was reproduced too.",
        untestable=no_contour,
        detail=levels,
        counted=False,
    ),
    Claim(
        id="V2-mnist-cut",
        exhibit="volterra_fig_2",
        place="Volterra Figure 2",
        says="MNIST's pixels, without the largest 0.01% of the entries, meet the condition that "
        "the resolvent's off-diagonal entries be small.",
        statistic=ON_CONTOUR,
        measure=slope_on_contour,
        criterion=below(-0.25),
        controls=[BY_CHANCE],
        where={"series": "mnist_cut"},
        remark=BOUNDED,
        post_hoc=f"{ON_THE_CONTOUR} At z = -1/2 the slope was -0.13: not reproduced.",
        untestable=no_contour,
        detail=levels,
        counted=False,
    ),
    Claim(
        id="V2-mnist-features-cut",
        exhibit="volterra_fig_2",
        place="Volterra Figure 2",
        says="MNIST's random features, without the largest 0.01% of the entries, meet the "
        "condition that the resolvent's off-diagonal entries be small.",
        statistic=ON_CONTOUR,
        measure=slope_on_contour,
        criterion=below(-0.25),
        controls=[BY_CHANCE],
        where={"series": "mnist_features_cut"},
        remark=BOUNDED,
        post_hoc=f"{ON_THE_CONTOUR} At z = -1/2 the slope was -0.12: not reproduced.",
        untestable=no_contour,
        detail=levels,
        counted=False,
    ),
    Claim(
        id="V2-target-cifar",
        exhibit="theory_assumptions",
        place="Assumption 3, item 1",
        says="CIFAR's pixels meet the condition that the resolvent spread the labels evenly over "
        "the examples.",
        statistic=ON_CONTOUR,
        measure=partial(slope_on_pixels, "target"),
        criterion=below(-0.25),
        controls=[BY_CHANCE],
        where={"dataset": "cifar10"},
        remark=f"{BOUNDED} {CIFAR_10}",
        detail=partial(level_and_features, "target"),
        counted=False,
    ),
    Claim(
        id="V2-diagonal-cifar",
        exhibit="theory_assumptions",
        place="Assumption 3, item 3",
        says="CIFAR's pixels meet the condition that the resolvent's diagonal entries be alike.",
        statistic=ON_CONTOUR,
        measure=partial(slope_on_pixels, "diagonal"),
        criterion=below(-0.25),
        controls=[BY_CHANCE],
        where={"dataset": "cifar10"},
        remark=f"{BOUNDED} {CIFAR_10}",
        detail=partial(level_and_features, "diagonal"),
        counted=False,
    ),
    Claim(
        id="V2-start-cifar",
        exhibit="theory_assumptions",
        place="Assumption 4",
        says="CIFAR's pixels meet the condition that the resolvent spread a random start evenly "
        "over the examples.",
        statistic=ON_CONTOUR,
        measure=partial(slope_on_pixels, "start"),
        criterion=below(-0.25),
        controls=[BY_CHANCE],
        where={"dataset": "cifar10"},
        remark=NOT_CLAIMED,
        detail=partial(level_and_features, "start"),
        counted=False,
    ),
    Claim(
        id="V2-statistic-cifar",
        exhibit="theory_assumptions",
        place="Assumption 5",
        says="CIFAR's pixels meet the condition under which the distance to the true weights is "
        "predicted.",
        statistic=ON_CONTOUR,
        measure=partial(slope_on_pixels, "statistic"),
        criterion=below(-0.25),
        controls=[BY_CHANCE],
        where={"dataset": "cifar10"},
        remark=NOT_CLAIMED,
        detail=partial(level_and_features, "statistic"),
        counted=False,
    ),
    Claim(
        id="V2-target-mnist",
        exhibit="theory_assumptions",
        place="Assumption 3, item 1",
        says="MNIST's pixels meet the condition that the resolvent spread the labels evenly over "
        "the examples.",
        statistic=ON_CONTOUR,
        measure=partial(slope_on_pixels, "target"),
        criterion=below(-0.25),
        controls=[BY_CHANCE],
        where={"dataset": "mnist"},
        remark=NOT_CLAIMED,
        detail=partial(level_and_features, "target"),
        counted=False,
    ),
    Claim(
        id="V2-diagonal-mnist",
        exhibit="theory_assumptions",
        place="Assumption 3, item 3",
        says="MNIST's pixels meet the condition that the resolvent's diagonal entries be alike.",
        statistic=ON_CONTOUR,
        measure=partial(slope_on_pixels, "diagonal"),
        criterion=below(-0.25),
        controls=[BY_CHANCE],
        where={"dataset": "mnist"},
        remark=NOT_CLAIMED,
        detail=partial(level_and_features, "diagonal"),
        counted=False,
    ),
    Claim(
        id="V2-start-mnist",
        exhibit="theory_assumptions",
        place="Assumption 4",
        says="MNIST's pixels meet the condition that the resolvent spread a random start evenly "
        "over the examples.",
        statistic=ON_CONTOUR,
        measure=partial(slope_on_pixels, "start"),
        criterion=below(-0.25),
        controls=[BY_CHANCE],
        where={"dataset": "mnist"},
        remark=NOT_CLAIMED,
        detail=partial(level_and_features, "start"),
        counted=False,
    ),
    Claim(
        id="V2-statistic-mnist",
        exhibit="theory_assumptions",
        place="Assumption 5",
        says="MNIST's pixels meet the condition under which the distance to the true weights is "
        "predicted.",
        statistic=ON_CONTOUR,
        measure=partial(slope_on_pixels, "statistic"),
        criterion=below(-0.25),
        controls=[BY_CHANCE],
        where={"dataset": "mnist"},
        remark=NOT_CLAIMED,
        detail=partial(level_and_features, "statistic"),
        counted=False,
    ),
]
