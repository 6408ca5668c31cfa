"""Chapter 4's claims."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import pandas as pd

from overparam.review.claims import HIDDEN, Claim, Control, at_most, below, instead, shuffled
from overparam.review.estimates import Estimate, log_slope
from overparam.studies.chapter_4.names import DATASETS

CONVERGED = 0.05


def chapter_4() -> Iterator[Claim]:
    def by_width(column: str, rows: pd.DataFrame) -> Estimate:
        runs = rows.drop_duplicates(["width", "seed"])
        return log_slope(runs["width"], runs[column])

    def unconverged(rows: pd.DataFrame) -> str:
        loss = rows["final_loss"].max()
        return (
            f"The paper speaks of converged networks, and a run ended at a loss of {loss:.2f}, "
            f"above {CONVERGED}."
        ) * bool(loss > CONVERGED)

    def since(rows: pd.DataFrame) -> str:
        first, last = rows[["ordered_from", "common_iteration"]].iloc[0]
        if pd.isna(first):
            return "At the last iteration, the means are not in the order of every width."
        return (
            f"The means are in the order of every width from iteration {first:.0f} of {last:.0f}."
        )

    measures = {
        "2": ("a wider network stays closer to its initialisation", "distance"),
        "3": ("a wider network changes a smaller share of its activations", "share changed"),
    }
    readings = {
        "iterations": (
            "at_common_iteration",
            "Compares all widths after the same number of steps.",
        ),
        "loss": ("at_common_loss", "Compares each run where it first reaches one loss."),
    }
    for dataset, name in DATASETS.items():
        yield Claim(
            id=f"4.1-faster-{dataset}",
            exhibit="fig_4_1",
            place="Section 4.6",
            says=f"On {name}, GD at one step size converges faster on a wider network.",
            statistic="log-log slope, on the width, of the iterations to a common loss",
            measure=partial(by_width, "iterations_to_common_loss"),
            criterion=below(0),
            controls=[shuffled("width", "widths")],
            where={"dataset": dataset},
            untestable=unconverged,
        )
        for (figure, (says, what)), (equal, (column, remark)) in product(
            measures.items(), readings.items()
        ):
            yield Claim(
                id=f"4.{figure}-equal-{equal}-{dataset}",
                exhibit=f"fig_4_{figure}",
                place="Section 4.6",
                says=f"On {name}, at equal {equal}, {says}.",
                statistic=f"log-log slope of the {what} on the width",
                measure=partial(by_width, column),
                criterion=below(0),
                controls=[shuffled("width", "widths")],
                where={"dataset": dataset},
                remark=remark,
                untestable=unconverged,
                detail=since if equal == "iterations" else lambda rows: "",
            )


def lemmas() -> Iterator[Claim]:
    def growth(column: str, rows: pd.DataFrame) -> Estimate:
        return log_slope(rows["width"], rows[column])

    def times(column: str, power: float, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(**{column: rows[column] * rows["width"] ** power})

    remark = f"{HIDDEN} It is measured at the initialisation, and in the width alone."
    yield Claim(
        id="T4.5.1",
        exhibit="theory_gradients",
        place="Lemma 4.5.1",
        says="The loss at the initialisation does not grow with the width.",
        statistic="log-log slope of the loss on the width",
        measure=partial(growth, "loss"),
        criterion=at_most(0.25, refuted_above=0.5),
        controls=[instead("an output layer of all +1", loss="unbalanced_loss")],
        remark=remark,
    )
    yield Claim(
        id="T4.5.2-lower",
        exhibit="theory_gradients",
        place="Lemma 4.5.2",
        says="The last hidden layer's gradient is at least of the order of sqrt(m) times the "
        "mean -l'.",
        statistic="log-log slope, on the width, of that order over the gradient's norm",
        measure=lambda rows: log_slope(rows["width"], 1 / rows["last_ratio"]),
        criterion=at_most(0.25, refuted_above=0.5),
        controls=[Control("the bound with m for sqrt(m)", partial(times, "last_ratio", -0.5))],
        remark=remark,
    )
    yield Claim(
        id="T4.5.2-upper",
        exhibit="theory_gradients",
        place="Lemma 4.5.2",
        says="Every layer's gradient is at most of that order.",
        statistic="log-log slope, on the width, of the largest norm over that order",
        measure=partial(growth, "largest_ratio"),
        criterion=at_most(0.25, refuted_above=0.5),
        controls=[Control("the bound without its sqrt(m)", partial(times, "largest_ratio", 0.5))],
        remark=remark,
    )


CLAIMS = [*chapter_4(), *lemmas()]
