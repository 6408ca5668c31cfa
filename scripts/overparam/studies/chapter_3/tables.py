"""Table 3.1."""

import pandas as pd

from overparam.drawing.macros import Result
from overparam.drawing.tables import Cell, Math, Stack, Table

NARROW = (0, 1, 2, 4, 5, 7, 8)  # In a column, the two tuned values are left out.


def table_3_1(frame: pd.DataFrame) -> Table:
    header: list[Cell] = [
        Math(r"\lambda_i", "λᵢ"),
        Math("w^*[i]", "w*[i]"),
        Math(r"N_\mathrm{sgd}", "N SGD"),
        Stack(["Step", "size"]),
    ]
    header += ["Risk", "Simul.", "Penalty", Math(r"N_\mathrm{ridge}", "N ridge"), "Ratio"]
    rows: list[list[Cell]] = [
        [
            *(_power(row[decay]) for decay in ("spectrum_decay", "target_decay")),
            f"{row['n_sgd']:,}",
            *(f"{row[name]:#.3g}" for name in ("step_size", "sgd_risk", "simulated_risk")),
            *_ridge(row),
        ]
        for _, row in frame.iterrows()
    ]
    note = (
        "Risk is the exact excess risk of the average of iterates N/2 to N-1. "
        "Simul. is the mean of "
        f"{frame['runs'].iloc[0]} runs. Ratio is ridge's samples over SGD's."
    )
    if flags := sorted(set(frame["flag"]) - {""}):
        note += f" Flagged: {'; '.join(flags)}."
    title = "The samples that tuned ridge regression needs to match tuned SGD"
    head, *body = ([row[i] for i in NARROW] for row in (header, *rows))
    results = {
        (f"{spectrum:g}", f"{target:g}", n_sgd, column): Result.of(row[column], digits)
        for (spectrum, target, n_sgd), row in frame.groupby(
            ["spectrum_decay", "target_decay", "n_sgd"]
        )
        for column, digits in (("sgd_risk", "#.3g"), ("n_ridge", ",.0f"))
    }
    narrow = Table(title, head, body, note, labels=2)
    return Table(title, header, rows, note, labels=2, narrow=narrow, results=results)


def _power(decay: float) -> Cell:
    return Math(f"i^{{-{decay:g}}}", f"i^-{decay:g}") if decay else "1"


def _ridge(row: pd.Series) -> list[str]:
    if row["flag"]:
        return ["-", "flagged", "-"]
    return [
        f"{row['penalty']:.3g}",
        f"{row['n_ridge']:,.0f}",
        f"{row['n_ridge'] / row['n_sgd']:.2f}",
    ]
