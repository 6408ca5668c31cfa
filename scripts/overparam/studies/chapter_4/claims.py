"""Chapter 4's claims."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import pandas as pd

from overparam.review.claims import (
    HIDDEN,
    NOT_REPRODUCED,
    Claim,
    Control,
    at_most,
    below,
    in_reverse,
    instead,
    shuffled,
)
from overparam.review.conditions import Condition, at_least
from overparam.review.estimates import Estimate, log_slope
from overparam.studies.chapter_4.exhibits import DATASETS, WIDE
from overparam.studies.chapter_4.summary import size_of_the_rises

CONVERGED = 0.05
OTHER_WIDTHS = [shuffled("width", "widths"), in_reverse("width", "widths")]


class Movement(NamedTuple):
    """One way to measure how far training has taken a network from its start."""

    exhibit: str
    says: str
    name: str
    remark: str = ""


DISTANCE = Movement("fig_4_2", "a wider network stays closer to its initialisation", "distance")
ACTIVATIONS = Movement(
    "fig_4_3",
    "a wider network changes a smaller share of its activations",
    "share changed",
    ' The paper says that the share falls "dramatically". This tests only that it falls.',
)


def slope_on_width(column: str, rows: pd.DataFrame) -> Estimate:
    runs = rows.drop_duplicates(["width", "seed"])
    return log_slope(runs["width"], runs[column])


def unconverged(rows: pd.DataFrame) -> str:
    if (loss := rows["final_loss"].max()) <= CONVERGED:
        return ""
    return (
        f"The paper speaks of converged networks, and a run ended at a loss of {loss:.2f}, "
        f"above {CONVERGED}."
    )


def rises_of_the_loss(rows: pd.DataFrame) -> str:
    """The paper asks for a step that is "small enough", under which the loss would not rise."""
    shares = rows.drop_duplicates(["width", "seed"])["share_of_rises"]
    if shares.isna().any():
        return ""
    if not shares.any():
        return "The loss never rose."
    return (
        f"The loss rose in {(shares > 0).sum()} of {len(shares)} runs, at {shares.mean():.2%} of a "
        f"run's steps on average and {shares.max():.2%} at most. {size_of_the_rises(rows)}"
    )


def size_of_the_fall(column: str, rows: pd.DataFrame) -> str:
    """The means at both ends, and the slope without the narrowest network."""
    means = rows.drop_duplicates(["width", "seed"]).groupby("width")[column].mean()
    narrowest, widest = means.index[0], means.index[-1]
    told = f"The mean is {means[narrowest]:.3g} at width {narrowest}, and {means[widest]:.3g} "
    told += f"at width {widest}."
    if len(means) > 2:
        value, low, high = slope_on_width(column, rows[rows["width"] > narrowest])
        told += f" Without width {narrowest}, the slope is {value:.2f} ({low:.2f} to {high:.2f})."
    return told


def since_when_in_order(rows: pd.DataFrame) -> str:
    first, last = rows[["ordered_from", "common_iteration"]].iloc[0]
    if pd.isna(first):
        return "At the last iteration, the means are not in the order of every width."
    return f"The means are in the order of every width from iteration {first:.0f} of {last:.0f}."


def wider_converges_faster(*, id: str, dataset: str) -> Claim:
    return Claim(
        id=id,
        exhibit="fig_4_1",
        place="Section 4.6",
        says=f"On {DATASETS[dataset]}, GD at one step size converges faster on a wider network.",
        statistic="log-log slope, on the width, of the iterations to a common loss",
        measure=partial(slope_on_width, "iterations_to_common_loss"),
        criterion=below(0),
        controls=OTHER_WIDTHS,
        where={"dataset": dataset},
        untestable=unconverged,
        detail=rises_of_the_loss,
    )


def at_equal_loss(*, id: str, movement: Movement, dataset: str) -> Claim:
    return Claim(
        id=id,
        exhibit=movement.exhibit,
        place="Section 4.6",
        says=f"On {DATASETS[dataset]}, at equal loss, {movement.says}.",
        statistic=f"log-log slope of the {movement.name} on the width",
        measure=partial(slope_on_width, "at_common_loss"),
        criterion=below(0),
        controls=OTHER_WIDTHS,
        where={"dataset": dataset, "for_equal_loss": True},
        remark=f"Compares each run where it first reaches one loss.{movement.remark}",
        untestable=unconverged,
        detail=partial(size_of_the_fall, "at_common_loss"),
    )


def at_equal_iterations(
    *, id: str, movement: Movement, dataset: str, unconverged_slope: float
) -> Claim:
    """`unconverged_slope` is the statistic from before the runs were trained to convergence."""
    return Claim(
        id=id,
        exhibit=movement.exhibit,
        place="Section 4.6",
        says=f"On {DATASETS[dataset]}, at equal iterations, {movement.says}.",
        statistic=f"log-log slope of the {movement.name} on the width",
        measure=partial(slope_on_width, "at_common_iteration"),
        criterion=below(0),
        controls=OTHER_WIDTHS,
        where={"dataset": dataset, "for_equal_iterations": True},
        remark="Compares all widths after the same number of steps. Wide networks must then train "
        "long after they have converged, so this uses at most 500 examples at every scale."
        + movement.remark,
        post_hoc="Training to convergence, on centred pixels and fewer examples, was chosen after "
        "this claim had failed, because section 4.6 speaks of converged networks. On all examples, "
        f"uncentred and stopped early, the slope was {unconverged_slope:+.2f}: by then a wider "
        "network has learnt more, and so has moved further.",
        earlier=("all examples, uncentred and stopped early", NOT_REPRODUCED),
        untestable=unconverged,
        detail=lambda rows: (
            f"{size_of_the_fall('at_common_iteration', rows)} {since_when_in_order(rows)}"
        ),
    )


def on_wider_networks(claim: Claim, *, id: str, dataset: str) -> Claim:
    """The same statistic and criterion, declared before those networks were trained."""
    where = DATASETS[WIDE[dataset]]
    return replace(
        claim,
        id=id,
        says=claim.says.replace(f"On {where},", f"On {where}, from width 128 to 1,024,"),
        where={**claim.where, "dataset": dataset},
        testable_at="paper",
        needs={"deep_relu": {"datasets": [dataset]}},
    )


SECTION_4_6 = [
    wider_converges_faster(id="4.1-faster-mnist", dataset="mnist"),
    at_equal_iterations(
        id="4.2-equal-iterations-mnist", movement=DISTANCE, dataset="mnist", unconverged_slope=0.30
    ),
    at_equal_loss(id="4.2-equal-loss-mnist", movement=DISTANCE, dataset="mnist"),
    at_equal_iterations(
        id="4.3-equal-iterations-mnist",
        movement=ACTIVATIONS,
        dataset="mnist",
        unconverged_slope=0.39,
    ),
    at_equal_loss(id="4.3-equal-loss-mnist", movement=ACTIVATIONS, dataset="mnist"),
    wider_converges_faster(id="4.1-faster-cifar10", dataset="cifar10"),
    at_equal_iterations(
        id="4.2-equal-iterations-cifar10",
        movement=DISTANCE,
        dataset="cifar10",
        unconverged_slope=0.26,
    ),
    at_equal_loss(id="4.2-equal-loss-cifar10", movement=DISTANCE, dataset="cifar10"),
    at_equal_iterations(
        id="4.3-equal-iterations-cifar10",
        movement=ACTIVATIONS,
        dataset="cifar10",
        unconverged_slope=0.21,
    ),
    at_equal_loss(id="4.3-equal-loss-cifar10", movement=ACTIVATIONS, dataset="cifar10"),
]

FASTER, _, CLOSER, _, FEWER_CHANGES = SECTION_4_6[:5]
WIDER = [
    on_wider_networks(FASTER, id="4.1-faster-mnist-wide", dataset="mnist_wide"),
    on_wider_networks(CLOSER, id="4.2-equal-loss-mnist-wide", dataset="mnist_wide"),
    on_wider_networks(FEWER_CHANGES, id="4.3-equal-loss-mnist-wide", dataset="mnist_wide"),
]

AT_THE_START = f"{HIDDEN} It is measured at the initialisation, and in the width alone."
NO_MARGIN = (
    "Our first criterion was failed only above 0.5, which an order that is wrong by sqrt(m) would "
    "not clearly reach. Any miss now fails it, and what passes is as it was."
)


def wide_enough(rows: pd.DataFrame) -> list[Condition]:
    says = "m ≥ n² / φ, where φ ≤ 2 is the least distance between the classes"
    return [at_least(says, rows["width"], rows["examples"] ** 2 / 2)]


def of_order(order: str, column: str, power: float) -> Control:
    """The lemma with another order, which multiplies the ratio in `column` by m^`power`."""
    return Control(
        f"the order {order} in place of sqrt(m)",
        lambda rows: rows.assign(**{column: rows[column] * rows["width"] ** power}),
    )


LEMMAS = [
    Claim(
        id="T4.5.1",
        exhibit="theory_gradients",
        place="Lemma 4.5.1",
        says="A deep ReLU network's loss at the initialisation does not grow with the width.",
        statistic="log-log slope of the loss on the width",
        measure=partial(slope_on_width, "loss"),
        criterion=at_most(0.25, refuted_above=0.5),
        controls=[instead("an output layer of all +1", loss="unbalanced_loss")],
        remark=AT_THE_START,
    ),
    Claim(
        id="T4.5.2-lower",
        exhibit="theory_gradients",
        place="Lemma 4.5.2",
        says="At width m, the last hidden layer's gradient is at least of the order of sqrt(m) "
        "times the loss's mean slope.",
        statistic="log-log slope, on the width, of that order over the gradient's norm",
        measure=lambda rows: log_slope(rows["width"], 1 / rows["last_ratio"]),
        criterion=at_most(0.25),
        controls=[of_order("m", "last_ratio", -0.5)],
        post_hoc=NO_MARGIN,
        remark=AT_THE_START,
        conditions=wide_enough,
    ),
    Claim(
        id="T4.5.2-upper",
        exhibit="theory_gradients",
        place="Lemma 4.5.2",
        says="At width m, every layer's gradient is at most of the order of sqrt(m) times the "
        "loss's mean slope.",
        statistic="log-log slope, on the width, of the largest norm over that order",
        measure=partial(slope_on_width, "largest_ratio"),
        criterion=at_most(0.25),
        controls=[of_order("1", "largest_ratio", 0.5)],
        post_hoc=NO_MARGIN,
        remark=AT_THE_START,
        conditions=wide_enough,
    ),
]

CLAIMS = [*SECTION_4_6, *WIDER, *LEMMAS]
