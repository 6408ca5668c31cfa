"""The claims of Chapter 6's theorems and discussion."""

import math
from collections.abc import Iterator
from functools import partial

import pandas as pd

from overparam.review.claims import Claim, Control, Criterion, above, below
from overparam.review.estimates import Estimate, mean
from overparam.studies.chapter_6.names import OPTIMIZERS


def convex() -> Iterator[Claim]:
    def apart(rows: pd.DataFrame) -> Estimate:
        return mean(rows.sort_values("iteration").groupby("seed")["distance"].last())

    yield Claim(
        id="T6.3.2-solution",
        exhibit="theory_convex",
        place="Theorem 6.3.2",
        says="On a penalised convex loss, Adam and GD reach the same solution.",
        statistic="relative distance between their last iterates",
        measure=apart,
        criterion=below(1e-3),
        controls=[
            Control("Adam stopped after 100 steps", lambda rows: rows[rows["iteration"] <= 100])
        ],
        where={"model": "linear", "optimizer": "adam"},
    )
    yield Claim(
        id="T6.3.2-errors",
        exhibit="theory_convex",
        place="Theorem 6.3.2",
        says="There they test alike.",
        statistic="Adam's test error less GD's",
        measure=partial(_gap, "adam"),
        criterion=Criterion(-0.01, 0.01),
        controls=[Control("the CNN, which is not convex", where={"model": "cnn"})],
        where={"model": "linear"},
    )
    yield Claim(
        id="T6.3.1-contrast",
        exhibit="theory_convex",
        place="Theorem 6.3.1",
        says="On the CNN, with the same data, they do not.",
        statistic="Adam's test error less GD's",
        measure=partial(_gap, "adam"),
        criterion=above(0.5),
        controls=[Control("the linear model", where={"model": "linear"})],
        where={"model": "cnn"},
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
        return mean(rows[rows["value"] < largest_decay(rows)].groupby("seed")["test_error"].min())

    def largest_decay(rows: pd.DataFrame) -> float:
        return 1 / (rows["examples"] * rows["dimension"] ** 0.5).iloc[0]

    def beyond(rows: pd.DataFrame) -> str:
        errors = rows[rows["value"] >= largest_decay(rows)].groupby("value")["test_error"].mean()
        told = ", ".join(f"{error:.3g} at a decay of {decay:g}" for decay, error in errors.items())
        return told and f"Our finding, beyond that range: Adam's test error is {told}."

    def as_gd(name: str, rows: pd.DataFrame) -> pd.DataFrame:
        gd = rows[rows["optimizer"] == "gd"]
        return pd.concat([gd, gd.assign(optimizer=name)])

    by_gd = Control("GD in its place", where={"optimizer": "gd"})
    batches, name = {"swept": "batch_size"}, "theory_adam_sweep"
    yield Claim(
        id="T6.6-gap-persists",
        exhibit=name,
        place="Section 6.6",
        says="The gap survives mini-batches.",
        statistic="Adam's test error less SGD's, at the largest mini-batch",
        measure=at_mini_batch,
        criterion=above(0.25),
        controls=[Control(by_gd.says, partial(as_gd, "adam"))],
        where=batches,
    )
    yield Claim(
        id="T6.6-small-batches",
        exhibit=name,
        place="Section 6.6",
        says="Small batches slow Adam's memorisation of noise.",
        statistic="Adam's test error at the full batch less that at the smallest",
        measure=change,
        criterion=above(0),
        controls=[by_gd],
        where=batches | {"optimizer": "adam"},
        remark="Tang, Zhang, Cao and Zou (arXiv 2510.11354) "
        "report 0.9545 at batch 100 and 0 at batch 2.",
    )
    yield Claim(
        id="T6.4-sign-descent",
        exhibit=name,
        place="Section 6.4.1",
        says=f"{OPTIMIZERS['sign']} fails as Adam does.",
        statistic="its test error less GD's, at the full batch",
        measure=at_full_batch,
        criterion=above(0.25),
        controls=[Control(by_gd.says, partial(as_gd, "sign"))],
        where=batches,
    )
    yield Claim(
        id="T6.2-feature-noise",
        exhibit=name,
        place="Section 6.2",
        says="Feature noise is what turns memorisation into test error.",
        statistic="Adam's test error at the most feature noise less that at the least",
        measure=change,
        criterion=above(0.25),
        controls=[by_gd],
        where={"swept": "feature_noise", "optimizer": "adam"},
    )
    yield Claim(
        id="T6.1-weight-decay",
        exhibit=name,
        place="Section 6.1",
        says="Weight decay in the range of Theorem 6.3.1 does not cure Adam.",
        statistic="Adam's least test error over the decays in that range",
        measure=at_best_decay,
        criterion=above(0.25),
        controls=[by_gd],
        where={"swept": "penalty", "optimizer": "adam"},
        remark="The range ends at the order of 1 / (n sqrt d): 1.6e-4 in Table 6.2's setting.",
        detail=beyond,
    )


def _gap(optimizer: str, rows: pd.DataFrame) -> Estimate:
    """An optimiser's test error less GD's, paired by seed."""
    errors = rows.pivot_table("test_error", "seed", "optimizer")
    return mean(errors[optimizer] - errors["gd"]) if len(errors) else Estimate(math.nan)


CLAIMS = [*convex(), *adam_sweep()]
