"""Chapter 4's claims."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import pandas as pd

from overparam.review.claims import Claim, below
from overparam.review.estimates import Estimate, log_slope
from overparam.studies.chapter_4.names import DATASETS


def chapter_4() -> Iterator[Claim]:
    def by_width(column: str, rows: pd.DataFrame) -> Estimate:
        runs = rows.drop_duplicates(["width", "seed"])
        return log_slope(runs["width"], runs[column])

    measures = {
        "2": ("a wider network stays closer to its initialisation", "distance"),
        "3": ("a wider network changes a smaller share of its activations", "share changed"),
    }
    readings = {
        "iterations": (
            "at_common_iteration",
            "Compares all widths after the same number of steps.",
        ),
        "loss": ("at_common_loss", 'Equal loss is our reading of "converge".'),
    }
    for dataset, name in DATASETS.items():
        yield Claim(
            f"4.1-faster-{dataset}",
            "fig_4_1",
            "Section 4.6",
            f"On {name}, GD at one step size converges faster on a wider network.",
            "log-log slope, on the width, of the iterations to a common loss",
            partial(by_width, "iterations_to_common_loss"),
            below(0),
            {"dataset": dataset},
        )
        for (figure, (says, what)), (equal, (column, remark)) in product(
            measures.items(), readings.items()
        ):
            yield Claim(
                f"4.{figure}-equal-{equal}-{dataset}",
                f"fig_4_{figure}",
                "Section 4.6",
                f"On {name}, at equal {equal}, {says}.",
                f"log-log slope of the {what} on the width",
                partial(by_width, column),
                below(0),
                {"dataset": dataset},
                remark=remark,
            )


CLAIMS = [*chapter_4()]
