"""The claims of Table 6.2 and Figure 6.2."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from overparam.review.claims import LATE_CONTROL, Claim, Control, above, at_most, below, instead
from overparam.review.estimates import Estimate, mean
from overparam.studies.chapter_6.patches import exhibits

GD_INSTEAD = Control("GD in its place", where={"optimizer": "gd"})
ADAM_INSTEAD = Control("Adam in its place", where={"optimizer": "adam"})
SLOWING = "its change in the last tenth of training over its largest in any tenth"
STILL_RISING = Control(
    "the first twentieth of training",
    lambda rows: rows[rows["iteration"] <= rows["iteration"].max() / 20],
)


def over_seeds(
    statistic: Callable[[np.ndarray, np.ndarray], float],
) -> Callable[[pd.DataFrame], Estimate]:
    """The mean over seeds of a `statistic` of one run's curves of feature and noise."""

    def measure(rows: pd.DataFrame) -> Estimate:
        runs = (run for _, run in rows.sort_values("iteration").groupby("seed"))
        curves = (run[["feature_learning", "noise_memorisation"]].to_numpy().T for run in runs)
        return mean([statistic(feature, noise) for feature, noise in curves])

    return measure


def slowing(curve: np.ndarray) -> float:
    tenth = max(1, len(curve) // 10)
    rises = curve[tenth:] - curve[:-tenth]
    return float(abs(rises[-1]) / np.abs(rises).max())


CLAIMS = [
    Claim(
        id="6.2-fits-adam",
        exhibit="table_6_2",
        place="Table 6.2",
        says="On images made of one feature and noise, Adam fits every training example.",
        statistic="training error",
        measure=lambda rows: mean(rows["train_error"]),
        criterion=at_most(0),
        controls=[instead("the network after one step", train_error="untrained_error")],
        where={"optimizer": "adam"},
        paper=exhibits.TRAIN_ERROR["adam"],
    ),
    Claim(
        id="6.2-tests-adam",
        exhibit="table_6_2",
        place="Table 6.2",
        says="On images made of one feature and noise, Adam's solution tests worse than a coin.",
        statistic="test error",
        measure=lambda rows: mean(rows["test_error"]),
        criterion=above(0.5),
        controls=[GD_INSTEAD],
        where={"optimizer": "adam"},
        paper=exhibits.TEST_ERROR["adam"],
    ),
    Claim(
        id="6.2-fits-gd",
        exhibit="table_6_2",
        place="Table 6.2",
        says="On images made of one feature and noise, GD fits every training example.",
        statistic="training error",
        measure=lambda rows: mean(rows["train_error"]),
        criterion=at_most(0),
        controls=[instead("the network after one step", train_error="untrained_error")],
        where={"optimizer": "gd"},
        paper=exhibits.TRAIN_ERROR["gd"],
    ),
    Claim(
        id="6.2-tests-gd",
        exhibit="table_6_2",
        place="Table 6.2",
        says="On images made of one feature and noise, GD's solution makes no test error, to three "
        "decimals.",
        statistic="test error",
        measure=lambda rows: mean(rows["test_error"]),
        criterion=below(0.0005),
        controls=[ADAM_INSTEAD],
        where={"optimizer": "gd"},
        paper=exhibits.TEST_ERROR["gd"],
    ),
    Claim(
        id="6.2-adam-learns-first",
        exhibit="fig_6_2",
        place="Section 6.5",
        says="Early in training, Adam learns some of the feature.",
        statistic="peak feature learning less its start",
        measure=over_seeds(lambda feature, noise: feature.max() - feature[0]),
        criterion=above(0),
        controls="None: every optimiser that we ran learns some of the feature.",
        where={"optimizer": "adam"},
        remark="It is not counted, because it could hardly have failed: a curve's peak is never "
        "below its start.",
        counted=False,
    ),
    Claim(
        id="6.2-adam-flips",
        exhibit="fig_6_2",
        place="Section 6.5",
        says="By the end of training, Adam has learnt the feature with the wrong sign.",
        statistic="final feature learning",
        measure=over_seeds(lambda feature, noise: feature[-1]),
        criterion=below(0),
        controls=[GD_INSTEAD],
        where={"optimizer": "adam"},
    ),
    Claim(
        id="6.2-adam-levels-off",
        exhibit="fig_6_2",
        place="Section 6.5",
        says="Adam's memorisation of the noise rises, then levels off.",
        statistic=SLOWING,
        measure=over_seeds(lambda feature, noise: slowing(noise)),
        criterion=below(0.25),
        controls=[STILL_RISING],
        where={"optimizer": "adam"},
        remark="It is not counted, because its wrong version does not clearly fail.",
        post_hoc=f"{LATE_CONTROL} We then took the claim out of the count.",
        counted=False,
    ),
    Claim(
        id="6.2-gd-feature-dominates",
        exhibit="fig_6_2",
        place="Section 6.5",
        says="GD learns far more of the feature than of the noise.",
        statistic="final noise memorisation over final feature learning, in magnitude",
        measure=over_seeds(lambda feature, noise: abs(noise[-1] / feature[-1])),
        criterion=below(0.1),
        controls=[ADAM_INSTEAD],
        where={"optimizer": "gd"},
    ),
    Claim(
        id="6.2-gd-levels-off",
        exhibit="fig_6_2",
        place="Section 6.5",
        says="GD's learning of the feature rises, then levels off.",
        statistic=SLOWING,
        measure=over_seeds(lambda feature, noise: slowing(feature)),
        criterion=below(0.25),
        controls=[STILL_RISING],
        where={"optimizer": "gd"},
        post_hoc=LATE_CONTROL,
    ),
    Claim(
        id="6.2-gd-noise-stays",
        exhibit="fig_6_2",
        place="Section 6.5",
        says="GD's memorisation of the noise stays about where it started.",
        statistic="its largest change, as a share of the final feature learning",
        measure=over_seeds(
            lambda feature, noise: np.abs(noise - noise[0]).max() / abs(feature[-1])
        ),
        criterion=below(0.01),
        controls=[ADAM_INSTEAD],
        where={"optimizer": "gd"},
    ),
]
