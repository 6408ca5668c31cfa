"""The claims of Table 6.1."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from overparam.review.claims import Claim, Control, above
from overparam.review.estimates import Estimate, mean
from overparam.studies.chapter_6 import published
from overparam.studies.chapter_6.names import MODELS

LEAST_IMAGES_SEEN = 100_000  # Two passes over CIFAR-10. Fewer say nothing about an optimiser.


def table_6_1() -> Iterator[Claim]:
    def accuracy_gap(rows: pd.DataFrame) -> Estimate:
        correct = dict(zip(rows["optimizer"], rows["correct"], strict=True))
        return mean(100 * (np.array(correct["sgd"], int) - np.array(correct["adam"], int)))

    def brief(rows: pd.DataFrame) -> str:
        seen = (rows["epochs"] * rows["train_images"]).min()
        return f"Trained too briefly: on fewer than {LEAST_IMAGES_SEEN:,} images in all." * bool(
            seen < LEAST_IMAGES_SEEN
        )

    def alike(rows: pd.DataFrame) -> pd.DataFrame:
        sgd = rows[rows["optimizer"] == "sgd"]
        twin = sgd.assign(optimizer="adam")
        if "correct" in rows:
            twin["correct"] = [np.roll(correct, 1) for correct in sgd["correct"]]
        return pd.concat([sgd, twin])

    for model, name in MODELS.items():
        yield Claim(
            id=f"6.1-gap-{model}",
            exhibit="table_6_1",
            place="Table 6.1",
            says=f"{name} tests better after SGD than after Adam.",
            statistic="SGD's test accuracy less Adam's, in points",
            measure=accuracy_gap,
            criterion=above(0),
            controls=[Control("in Adam's place, SGD's accuracy on other test images", alike)],
            where={"model": model},
            paper=round(published.ACCURACY[model, "sgd"] - published.ACCURACY[model, "adam"], 2),
            remark="The interval is paired over the test images, "
            "and leaves out the spread between seeds."
            + ("" if model == "alexnet" else " At full size this network needs a GPU."),
            untestable=brief,
            testable_at="laptop" if model == "alexnet" else "paper",
        )


CLAIMS = [*table_6_1()]
