"""Table 5.1."""

import pandas as pd

from overparam.drawing.tables import Cell, Math, Table


def table_5_1(frame: pd.DataFrame) -> Table:
    header = ["Source", "Data", "Method", "Width", "Samples", "Network"]
    rows = [
        [
            row["source"],
            row["assumption"],
            row["algorithm"],
            _formula(row, "width"),
            _formula(row, "samples"),
            row["network"],
        ]
        for _, row in frame.iterrows()
    ]
    cited = frame[frame["citation"] != ""].drop_duplicates("source")
    note = (
        "No experiment: typeset from the bounds as Zou (2022), Table 5.1, gives them. n is the "
        "sample size, L the depth and epsilon the target error. "
        + " ".join(cited["source"] + ": " + cited["citation"] + ".")
    )
    return Table(
        "Published conditions on the width, and sample complexities", header, rows, note, 6
    )


def _formula(row: pd.Series, name: str) -> Cell:
    return Math(row[f"{name}_tex"], row[f"{name}_text"]) if row[f"{name}_tex"] else "-"
