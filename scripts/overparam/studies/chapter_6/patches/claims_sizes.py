"""Chapter 6's claims that need other sizes than Table 6.2's: d = n^4, the map, and batches."""

from functools import partial

import pandas as pd

from overparam.review.claims import (
    INCONCLUSIVE,
    NOT_REPRODUCED,
    Claim,
    Control,
    above,
    below,
)
from overparam.review.estimates import Estimate, mean
from overparam.studies.chapter_6.patches.claims import ADAM_INSTEAD, GD_INSTEAD
from overparam.studies.chapter_6.patches.claims_theory import gap_to_gd

SMALL_GRADIENT = 3e-3
THEOREM = {"point": "theorem"}
HIDDEN_SPARSITY = (
    "The theorem also asks for s of the order of sqrt(d) / n^2, which at d = n^4 is a constant. "
    "We take s = n^2, and the exhibit shows smaller values too."
)
AFTER_TRIALS = "We chose these sizes after trials on other seeds, and then judged on fresh ones."
OUR_QUESTION = "It is our question, and no claim of the paper."


def unconverged(rows: pd.DataFrame) -> str:
    if rows["converged"].all() and rows["gradient_norm"].max() <= SMALL_GRADIENT:
        return ""
    return (
        "The theorem speaks of small gradients, and a run ended before it had fitted its examples "
        f"with a gradient of {SMALL_GRADIENT:g} or less."
    )


def unfitted(rows: pd.DataFrame) -> str:
    return "A run ended before it had fitted its examples." if rows["train_error"].any() else ""


def where_it_was_judged(rows: pd.DataFrame) -> str:
    n, d, s = rows[["examples", "dimension", "sparsity"]].iloc[0]
    return (
        f"At n = {n:,}, d = {d:,} and s = {s:,}. The largest training error is "
        f"{rows['train_error'].max():g}."
    )


def rise_with(varied: str, fixed: list[str], rows: pd.DataFrame) -> Estimate:
    """The test error at the largest value of `varied` less that at the least, paired by seed.

    It is the mean over the groups of points that agree in the columns `fixed`.
    """
    ordered = rows.sort_values(varied, kind="stable").groupby(["seed", *fixed])["test_error"]
    rises = (ordered.last() - ordered.first())[ordered.size() > 1]
    return mean(rises.groupby("seed").mean())


def sign_descent_fails(*, id: str, says: str, varied: str, fixed: list[str], sign: int) -> Claim:
    """That sign descent's error rises with `varied`, or falls with it if `sign` is -1."""

    def measure(rows: pd.DataFrame) -> Estimate:
        return rise_with(varied, fixed, rows.assign(**{varied: sign * rows[varied]}))

    def untestable(rows: pd.DataFrame) -> str:
        alone = rows.groupby(fixed)[varied].nunique().max() < 2
        return "No two points of the map differ in this alone." if alone else unfitted(rows)

    return Claim(
        id=id,
        exhibit="theory_overlap",
        place="Section 6.4.1",
        says=says,
        statistic="the rise of its test error from one end of the map to the other",
        measure=measure,
        criterion=above(0.25),
        controls=[GD_INSTEAD],
        where={"swept": "map", "optimizer": "sign"},
        remark=OUR_QUESTION,
        post_hoc=AFTER_TRIALS,
        untestable=untestable,
        counted=False,
    )


def fitted(rows: pd.DataFrame) -> pd.DataFrame:
    """The runs that left the origin, and fitted their examples with a small gradient."""
    small = rows["converged"] & (rows["gradient_norm"] <= SMALL_GRADIENT)
    return rows[small & (rows["train_error"] == 0)]


def error_at_best_decay(rows: pd.DataFrame) -> Estimate:
    return mean(fitted(rows).groupby("seed")["test_error"].min())


def error_at_each_decay(rows: pd.DataFrame) -> str:
    errors = fitted(rows).groupby("penalty")["test_error"].mean()
    told = ", ".join(f"{error:.0%} at a decay of {decay:.0e}" for decay, error in errors.items())
    return f"Where Adam fitted its examples with a small gradient, its test error is {told}."


def no_decay_fitted(rows: pd.DataFrame) -> str:
    return "" if len(fitted(rows)) else unconverged(rows) or unfitted(rows)


CLAIMS = [
    Claim(
        id="T6.3.1-adam",
        exhibit="theory_overlap",
        place="Theorem 6.3.1",
        says="With n examples in n^4 dimensions, Adam reaches a small gradient at a CNN that tests "
        "worse than a coin.",
        statistic="test error",
        measure=lambda rows: mean(rows["test_error"]),
        criterion=above(0.5),
        controls=[GD_INSTEAD],
        where=THEOREM | {"optimizer": "adam"},
        remark=HIDDEN_SPARSITY,
        post_hoc=AFTER_TRIALS,
        untestable=unconverged,
        detail=where_it_was_judged,
    ),
    Claim(
        id="T6.3.1-gd",
        exhibit="theory_overlap",
        place="Theorem 6.3.1",
        says="With n examples in n^4 dimensions, GD reaches a small gradient at a CNN that makes "
        "almost no test error.",
        statistic="test error",
        measure=lambda rows: mean(rows["test_error"]),
        criterion=below(0.01),
        controls=[ADAM_INSTEAD],
        where=THEOREM | {"optimizer": "gd"},
        remark=HIDDEN_SPARSITY,
        post_hoc=AFTER_TRIALS,
        untestable=unconverged,
        detail=where_it_was_judged,
    ),
    Claim(
        id="T6.4-sign-descent",
        exhibit="theory_overlap",
        place="Section 6.4.1",
        says="With n examples in n^4 dimensions, sign descent, the proof's model of Adam, fails as "
        "Adam does.",
        statistic="its test error less GD's",
        measure=partial(gap_to_gd, "sign"),
        criterion=above(0.25),
        controls=[Control("Table 6.2's n and d", where={"point": "table_6_2"})],
        where=THEOREM,
        remark=HIDDEN_SPARSITY,
        post_hoc="We first judged this at Table 6.2's n = 200 and d = 1,000, where it is not "
        "reproduced, and which is far from the theorem's d = n^4. We kept the criterion, chose "
        "these sizes after trials, and took fresh seeds.",
        earlier=("Table 6.2's dimension", NOT_REPRODUCED),
        untestable=unconverged,
        detail=where_it_was_judged,
    ),
    sign_descent_fails(
        id="T6.4-more-dimensions",
        says="At one overlap of the noise and one n, sign descent tests worse in more dimensions.",
        varied="ratio",
        fixed=["overlap", "examples"],
        sign=1,
    ),
    sign_descent_fails(
        id="T6.4-fewer-examples",
        says="At one overlap of the noise and one d, sign descent tests worse with fewer examples.",
        varied="ratio",
        fixed=["overlap", "dimension"],
        sign=1,
    ),
    sign_descent_fails(
        id="T6.4-less-overlap",
        says="At one n and one d, sign descent tests worse where the noise overlaps less.",
        varied="overlap",
        fixed=["examples", "dimension"],
        sign=-1,
    ),
    Claim(
        id="T6.6-gap-persists",
        exhibit="theory_overlap",
        place="Section 6.6",
        says="In enough dimensions, Adam still tests far worse than SGD in small mini-batches.",
        statistic="Adam's test error less SGD's at the largest d, by default in batches of 20 of "
        "the 200 examples",
        measure=partial(gap_to_gd, "adam"),
        criterion=above(0.25),
        controls=[Control("the least d", where={"point": "least_in_batches"})],
        where={"point": "largest_in_batches"},
        post_hoc="At Table 6.2's d the gap holds in batches of 100 and is gone in batches of 20. "
        "The paper expects it to need more dimensions, and does not say how many. We chose these "
        "after a trial up to d = 4,000, kept the criterion, and took fresh seeds.",
        earlier=("Table 6.2's dimension", INCONCLUSIVE),
        untestable=unfitted,
        inconclusive_miss=lambda rows: "The paper does not say how many dimensions are enough.",
        detail=where_it_was_judged,
    ),
    Claim(
        id="T6.1-regularisation",
        exhibit="theory_decay",
        place="Sections 6.1 and 6.2",
        says="No weight decay at which Adam still fits its examples mends its test error.",
        statistic="Adam's least test error over those decays, at d = n^4",
        measure=error_at_best_decay,
        criterion=above(0.25),
        controls=[GD_INSTEAD],
        where=THEOREM | {"optimizer": "adam"},
        remark="Section 6.1 says that regularisation cannot close Adam's gap, and section 6.2 "
        "that the theorem covers every decay at which training leaves the origin. The theorem "
        "itself is about large n, and hides constants, so this does not refute it.",
        post_hoc="We declared it after trials on other seeds, in which a decay mended Adam.",
        untestable=no_decay_fitted,
        detail=error_at_each_decay,
        cause="A larger decay leaves Adam fitting every example, and mends its test error.",
    ),
]
