"""What a reader must know about an exhibit: stand-in data, reductions, changes, divergence."""

import pandas as pd

LABELS = {
    "reduced": "Reduced",
    "changed": "Changed from the paper",
    "adjusted": "Changed from this scale's settings",
    "rounded": "Rounded",
}


def caveats(frame: pd.DataFrame) -> list[str]:
    """One sentence for each."""
    found = []
    if frame["addition"].any():
        found.append("Our addition: the papers have no such exhibit.")
    for note in frame.loc[frame["stand_in"], "stand_in_note"].unique():
        found.append(f"STAND-IN DATA. {note}")
    if frame["data"].str.contains("5,000-digit").any():
        found.append("MNIST is a sample of 5,000 digits.")
    for column, label in LABELS.items():
        if items := listed(frame, column):
            found.append(f"{label}: {items}.")
    if (runs := frame[frame["diverged"]].drop_duplicates("run_key")).size:
        names = "; ".join(runs["description"].unique())
        found.append(f"DIVERGED, and left out of every mean: {names}.")
    return found


def listed(frame: pd.DataFrame, column: str) -> str:
    """The distinct items of a label column. Those of one inner block are named together."""
    groups: dict[str, list[str]] = {}
    for item in dict.fromkeys(i for text in frame[column].unique() for i in text.split("; ") if i):
        name, _, value = item.partition(" ")
        block, _, key = name.rpartition(".")
        groups.setdefault(block, []).append(f"{key} {value}")
    return "; ".join(f"{block} {', '.join(items)}".strip() for block, items in groups.items())
