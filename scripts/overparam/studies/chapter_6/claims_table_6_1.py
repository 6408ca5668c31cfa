"""The claims of Table 6.1."""

import numpy as np
import pandas as pd

from overparam.review.claims import NOT_REPRODUCED, Claim, above
from overparam.review.estimates import Estimate, mean
from overparam.studies.chapter_6.names import MODELS
from overparam.studies.chapter_6.published import ACCURACY

LEAST_IMAGES_SEEN = 500_000  # Ten passes over CIFAR-10. Before that, Adam leads on AlexNet.


def accuracy_gap(rows: pd.DataFrame) -> Estimate:
    """SGD's test accuracy less Adam's, paired by seed or, with one seed, over the test images."""
    if len(gaps := gaps_by_seed(rows)) > 1:
        return mean(gaps)
    correct = dict(zip(rows["optimizer"], rows["correct"], strict=True))
    return mean(100 * (np.array(correct["sgd"], int) - np.array(correct["adam"], int)))


def gaps_by_seed(rows: pd.DataFrame) -> pd.Series:
    """A seed counts only if it has both runs."""
    accuracy = rows.pivot_table("test_accuracy", "seed", "optimizer")
    return (accuracy["sgd"] - accuracy["adam"]).dropna()


def what_the_interval_is_over(rows: pd.DataFrame) -> str:
    if len(gaps := gaps_by_seed(rows)) > 1:
        return (
            f"The interval is over {len(gaps)} seeds, paired. Their gaps run from {gaps.min():.2f} "
            f"to {gaps.max():.2f} points."
        )
    return (
        "One seed: the interval is paired over the test images, and leaves out the spread between "
        "seeds. The setting image_classifiers.seeds gives more."
    )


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
    return Claim(
        id=id,
        exhibit="table_6_1",
        place="Table 6.1",
        says=f"On CIFAR-10, {MODELS[model]} tests better after SGD than after Adam.",
        statistic="SGD's test accuracy less Adam's, in points",
        measure=accuracy_gap,
        criterion=above(0),
        controls="None: the only wrong version at hand is SGD, whose mean gap to itself is 0.",
        where={"model": model, "superseded": False},
        paper=round(ACCURACY[model, "sgd"] - ACCURACY[model, "adam"], 2),
        remark="The dissertation gives no recipe, so the rates and the decays are ours.",
        detail=what_the_interval_is_over,
        earlier=("10 epochs on 15,000 images", NOT_REPRODUCED) if model == "alexnet" else None,
        untestable=trained_too_briefly,
        testable_at="paper",
        inconclusive_miss=short_training_favours_adam,
    )


CLAIMS = [
    sgd_tests_better(id="6.1-gap-alexnet", model="alexnet"),
    sgd_tests_better(id="6.1-gap-vgg16", model="vgg16"),
    sgd_tests_better(id="6.1-gap-resnet18", model="resnet18"),
]
