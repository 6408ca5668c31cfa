"""The claims of Theorem 6.3.1, judged at the sizes that it requires."""

from functools import partial

import pandas as pd

from overparam.review.claims import Claim, above
from overparam.review.conditions import Condition, at_least, at_most
from overparam.review.estimates import Estimate, proportion
from overparam.studies.chapter_6.conditions import FITTED_LOSS, of_theorem_6_3_1
from overparam.studies.chapter_6.patches.claims import ADAM_INSTEAD, GD_INSTEAD
from overparam.studies.chapter_6.patches.claims_theory import gap_to_gd

SMALL_ERROR = 0.01
MOST_SEEDS = above(0.5)
PROBABILITY = (
    "The theorem holds with a probability of 1 - O(1/n) and does not give the constant, so we ask "
    "that it hold for most seeds."
)
AFTER_TRIALS = (
    "We first judged this at d = n^4 with s = n^2, which is outside the theorem's conditions. We "
    "chose these sizes and this statistic after trials on other seeds, and then ran fresh seeds."
)


def conditions(rows: pd.DataFrame) -> list[Condition]:
    """The theorem's conditions on the problem, and those on the steps of training."""
    is_gd, total = (rows["optimizer"] == "gd").all(), 1 / rows["gradient_bound"]
    of_gd = at_most("η ≤ σ₀, for GD (Lemma 6.4.7)", rows["step_size"], rows["initial_deviation"])
    return [
        *of_theorem_6_3_1(rows),
        of_gd if is_gd else Condition("η is constant", "it decays in the second half", False),
        at_least("T η = poly(n), which we read as T η ≥ n", total, rows["examples"]),
    ]


def is_solution(rows: pd.DataFrame) -> pd.Series:
    """Whether a run left the origin, and fitted its examples with the theorem's small gradient."""
    return rows["converged"] & (rows["train_error"] == 0) & (rows["loss"] <= FITTED_LOSS)


def fraction_of_seeds(least: float, most: float, rows: pd.DataFrame) -> Estimate:
    """The fraction of seeds whose runs are all solutions with a test error in this range.

    It is taken at the n where it is smallest.
    """
    holds = is_solution(rows) & rows["test_error"].between(least, most)
    by_seed = holds.groupby([rows["examples"], rows["seed"]]).all()
    return min(proportion(seeds) for _, seeds in by_seed.groupby("examples"))


def errors_at_each_size(rows: pd.DataFrame) -> str:
    return " ".join(
        f"At n = {n}, the mean test error is {runs['test_error'].mean():.1%}, and "
        f"{is_solution(runs).sum()} of {len(runs)} runs converged with no training error. The "
        f"largest final gradient, in the theorem's norm, is {runs['gradient_size'].max():.0e}."
        for n, runs in rows.groupby("examples")
    )


def overfits(*, id: str, place: str, says: str, where: dict[str, object]) -> Claim:
    return Claim(
        id=id,
        exhibit="theory_sparse",
        place=place,
        says=says,
        statistic="fraction of seeds with no training error, a small gradient and a test error of "
        "1/2 or more, at the least favourable n",
        measure=partial(fraction_of_seeds, 0.5, 1),
        criterion=MOST_SEEDS,
        controls=[GD_INSTEAD],
        where=where,
        conditions=conditions,
        remark=PROBABILITY,
        post_hoc=AFTER_TRIALS,
        detail=errors_at_each_size,
    )


CLAIMS = [
    overfits(
        id="T6.3.1-adam",
        place="Theorem 6.3.1",
        says="In billions of dimensions, Adam converges to a CNN that fits its examples and tests "
        "no better than guessing.",
        where={"optimizer": "adam", "swept": False},
    ),
    Claim(
        id="T6.3.1-gd",
        exhibit="theory_sparse",
        place="Theorem 6.3.1",
        says="In billions of dimensions, GD converges to a CNN that fits its examples and makes "
        "almost no test error.",
        statistic="fraction of seeds with no training error, a small gradient and a test error of "
        f"{SMALL_ERROR:.0%} or less, at the least favourable n",
        measure=partial(fraction_of_seeds, 0, SMALL_ERROR),
        criterion=MOST_SEEDS,
        controls=[ADAM_INSTEAD],
        where={"optimizer": "gd", "swept": False},
        conditions=conditions,
        remark=PROBABILITY,
        post_hoc=AFTER_TRIALS,
        detail=errors_at_each_size,
    ),
    Claim(
        id="T6.3.1-contrast",
        exhibit="theory_sparse",
        place="Theorem 6.3.1",
        says="From the same data and initialisation, Adam has a far higher test error than GD.",
        statistic="Adam's test error less GD's",
        measure=partial(gap_to_gd, "adam"),
        criterion=above(0.5),
        controls="None: it follows from the two claims on Adam and on GD.",
        where={"swept": False},
        conditions=conditions,
        counted=False,
    ),
    overfits(
        id="T6.4-sign-descent",
        place="Section 6.4.1",
        says="In billions of dimensions, sign descent, the proof's model of Adam, overfits as Adam "
        "does.",
        where={"optimizer": "sign", "swept": False},
    ),
    overfits(
        id="T6.1-regularisation",
        place="Sections 6.1 and 6.2",
        says="At each weight decay tried below the theorem's limit, Adam tests no better than "
        "guessing.",
        where={"optimizer": "adam", "below_limit": True},
    ),
]
