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
        "T6.3.2-solution",
        "theory_convex",
        "Theorem 6.3.2",
        "On a penalised convex loss, Adam and GD reach the same solution.",
        "relative distance between their last iterates",
        apart,
        below(1e-3),
        [Control("Adam stopped after 100 steps", lambda rows: rows[rows["iteration"] <= 100])],
        {"model": "linear", "optimizer": "adam"},
    )
    yield Claim(
        "T6.3.2-errors",
        "theory_convex",
        "Theorem 6.3.2",
        "There they test alike.",
        "Adam's test error less GD's",
        partial(_gap, "adam"),
        Criterion(-0.01, 0.01),
        [Control("the CNN, which is not convex", where={"model": "cnn"})],
        {"model": "linear"},
    )
    yield Claim(
        "T6.3.1-contrast",
        "theory_convex",
        "Theorem 6.3.1",
        "On the CNN, with the same data, they do not.",
        "Adam's test error less GD's",
        partial(_gap, "adam"),
        above(0.5),
        [Control("the linear model", where={"model": "linear"})],
        {"model": "cnn"},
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
        "T6.6-gap-persists",
        name,
        "Section 6.6",
        "The gap survives mini-batches.",
        "Adam's test error less SGD's, at the largest mini-batch",
        at_mini_batch,
        above(0.25),
        [Control(by_gd.says, partial(as_gd, "adam"))],
        batches,
    )
    yield Claim(
        "T6.6-small-batches",
        name,
        "Section 6.6",
        "Small batches slow Adam's memorisation of noise.",
        "Adam's test error at the full batch less that at the smallest",
        change,
        above(0),
        [by_gd],
        batches | {"optimizer": "adam"},
        remark="Tang, Zhang, Cao and Zou (arXiv 2510.11354) "
        "report 0.9545 at batch 100 and 0 at batch 2.",
    )
    yield Claim(
        "T6.4-sign-descent",
        name,
        "Section 6.4.1",
        f"{OPTIMIZERS['sign']} fails as Adam does.",
        "its test error less GD's, at the full batch",
        at_full_batch,
        above(0.25),
        [Control(by_gd.says, partial(as_gd, "sign"))],
        batches,
    )
    yield Claim(
        "T6.2-feature-noise",
        name,
        "Section 6.2",
        "Feature noise is what turns memorisation into test error.",
        "Adam's test error at the most feature noise less that at the least",
        change,
        above(0.25),
        [by_gd],
        {"swept": "feature_noise", "optimizer": "adam"},
    )
    yield Claim(
        "T6.1-weight-decay",
        name,
        "Section 6.1",
        "Weight decay in the range of Theorem 6.3.1 does not cure Adam.",
        "Adam's least test error over the decays in that range",
        at_best_decay,
        above(0.25),
        [by_gd],
        {"swept": "penalty", "optimizer": "adam"},
        remark="The range ends at the order of 1 / (n sqrt d): 1.6e-4 in Table 6.2's setting.",
        detail=beyond,
    )


def _gap(optimizer: str, rows: pd.DataFrame) -> Estimate:
    """An optimiser's test error less GD's, paired by seed."""
    errors = rows.pivot_table("test_error", "seed", "optimizer")
    return mean(errors[optimizer] - errors["gd"]) if len(errors) else Estimate(math.nan)


CLAIMS = [*convex(), *adam_sweep()]
