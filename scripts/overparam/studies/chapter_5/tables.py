"""Table 5.1."""

import pandas as pd

from overparam.drawing.tables import Math, Stack, Table


def table_5_1(frame: pd.DataFrame) -> Table:
    header: list[str | Math] = ["Source", "Data", "Method", "Width", "Samples", "Network"]
    rows: list[list[str | Math]] = [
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
    title = "Published conditions on the width, and sample complexities"
    head, *body = (
        [Stack([source, network]), Stack([data, method]), Stack([width, samples])]
        for source, data, method, width, samples, network in (header, *rows)
    )
    return Table(title, header, rows, note, 6, narrow=Table(title, head, body, note, 3))


def _formula(row: pd.Series, name: str) -> str | Math:
    return Math(row[f"{name}_tex"], row[f"{name}_text"]) if row[f"{name}_tex"] else "-"
