"""The claims of Table 6.1."""

import numpy as np
import pandas as pd

from overparam.review.claims import Claim, above
from overparam.review.estimates import Estimate, mean
from overparam.studies.chapter_6.names import MODELS
from overparam.studies.chapter_6.published import ACCURACY

LEAST_IMAGES_SEEN = 100_000  # Two passes over CIFAR-10. Fewer say nothing about an optimiser.


def accuracy_gap(rows: pd.DataFrame) -> Estimate:
    """SGD's test accuracy less Adam's, paired over the test images."""
    correct = dict(zip(rows["optimizer"], rows["correct"], strict=True))
    return mean(100 * (np.array(correct["sgd"], int) - np.array(correct["adam"], int)))


def trained_too_briefly(rows: pd.DataFrame) -> str:
    if (rows["epochs"] * rows["train_images"]).min() < LEAST_IMAGES_SEEN:
        return f"Trained too briefly: on fewer than {LEAST_IMAGES_SEEN:,} images in all."
    return ""


def short_training_favours_adam(rows: pd.DataFrame) -> str:
    if (rows["recipe"] == "short").any():
        return (
            f"The short recipe has {rows['epochs'].max()} epochs, and short training favours Adam, "
            "so a miss does not refute a claim about full training."
        )
    return ""


def sgd_tests_better(*, id: str, model: str) -> Claim:
    remark = "The interval is paired over the test images, and leaves out the spread between seeds."
    if model != "alexnet":
        remark += " 100 epochs need a GPU. A CPU can finish the short recipe."
    return Claim(
        id=id,
        exhibit="table_6_1",
        place="Table 6.1",
        says=f"On CIFAR-10, {MODELS[model]} tests better after SGD than after Adam.",
        statistic="SGD's test accuracy less Adam's, in points",
        measure=accuracy_gap,
        criterion=above(0),
        controls="None: a fair one would be a second seed of SGD in Adam's place, and the table "
        "has one seed.",
        where={"model": model, "superseded": False},
        paper=round(ACCURACY[model, "sgd"] - ACCURACY[model, "adam"], 2),
        remark=remark,
        untestable=trained_too_briefly,
        testable_at="laptop" if model == "alexnet" else "paper",
        inconclusive_miss=short_training_favours_adam,
    )


CLAIMS = [
    sgd_tests_better(id="6.1-gap-alexnet", model="alexnet"),
    sgd_tests_better(id="6.1-gap-vgg16", model="vgg16"),
    sgd_tests_better(id="6.1-gap-resnet18", model="resnet18"),
]
