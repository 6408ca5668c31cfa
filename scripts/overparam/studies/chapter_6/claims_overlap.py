"""Theorem 6.3.1 and its proof's model of Adam, judged where the examples' noise overlaps least."""

from functools import partial

import pandas as pd

from overparam.review.claims import NOT_REPRODUCED, Claim, Control, above, below
from overparam.review.estimates import mean
from overparam.studies.chapter_6.claims_theory import GD_INSTEAD, gap_to_gd

SMALL_GRADIENT = 3e-3
LARGEST, TABLE_6_2 = {"point": "largest"}, {"point": "table_6_2"}
FAR_FROM_THE_THEOREM = (
    "The theorem asks for d of the order of n^4. Our largest d is far below that, and is only "
    "large enough for a coordinate to be in about one example's noise."
)
AFTER_TRIALS = (
    "We chose the dimensions and the gradient's size after trials on other seeds, and then "
    "judged on fresh ones."
)


def unconverged(rows: pd.DataFrame) -> str:
    if rows["converged"].all() and rows["gradient_norm"].max() <= SMALL_GRADIENT:
        return ""
    return (
        "The theorem speaks of small gradients, and a run ended before it had fitted its examples "
        f"with a gradient of {SMALL_GRADIENT:g} or less."
    )


def where_it_was_judged(rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    sharing = first["examples"] * first["sparsity"] / first["dimension"]
    return (
        f"At d = {first['dimension']:,}, where the noise of {sharing:.2g} examples is on a "
        f"coordinate on average. The largest training error is {rows['train_error'].max():g}."
    )


CLAIMS = [
    Claim(
        id="T6.3.1-adam",
        exhibit="theory_overlap",
        place="Theorem 6.3.1",
        says="In many dimensions, Adam reaches a small gradient at a CNN that tests worse than a "
        "coin.",
        statistic="test error at the largest d",
        measure=lambda rows: mean(rows["test_error"]),
        criterion=above(0.5),
        controls=[GD_INSTEAD],
        where=LARGEST | {"optimizer": "adam"},
        remark=FAR_FROM_THE_THEOREM,
        post_hoc=AFTER_TRIALS,
        untestable=unconverged,
        detail=where_it_was_judged,
    ),
    Claim(
        id="T6.3.1-gd",
        exhibit="theory_overlap",
        place="Theorem 6.3.1",
        says="In many dimensions, GD reaches a small gradient at a CNN that makes almost no test "
        "error.",
        statistic="test error at the largest d",
        measure=lambda rows: mean(rows["test_error"]),
        criterion=below(0.01),
        controls=[Control("Adam in its place", where={"optimizer": "adam"})],
        where=LARGEST | {"optimizer": "gd"},
        remark=FAR_FROM_THE_THEOREM,
        post_hoc=AFTER_TRIALS,
        untestable=unconverged,
        detail=where_it_was_judged,
    ),
    Claim(
        id="T6.4-sign-descent",
        exhibit="theory_overlap",
        place="Section 6.4.1",
        says="Where the examples' noise hardly overlaps, sign descent, the proof's model of Adam, "
        "fails as Adam does.",
        statistic="its test error less GD's, at the largest d",
        measure=partial(gap_to_gd, "sign"),
        criterion=above(0.25),
        controls=[Control("Table 6.2's d, where the noise overlaps", where=TABLE_6_2)],
        where=LARGEST,
        remark=FAR_FROM_THE_THEOREM,
        post_hoc="We first judged this at Table 6.2's d = 1,000, where it is not reproduced. That "
        "was our mistake: the proof assumes that the examples' noise lies on disjoint coordinates, "
        "and there 20 examples share each. We kept the criterion, and took fresh seeds.",
        earlier=("Table 6.2's dimension", NOT_REPRODUCED),
        untestable=unconverged,
        detail=where_it_was_judged,
    ),
]
