"""What a reader must know about an exhibit: stand-in data, reductions, changes, divergence."""

import json

import pandas as pd

from overparam.names import MODELS

LABELS = {
    "reduced": "Reduced",
    "changed": "Changed from the paper",
    "adjusted": "Changed from this scale's settings",
}
RUN_NAMES = ("dataset", "model", "optimizer", "method", "samples", "width", "seed")


def caveats(frame: pd.DataFrame) -> list[str]:
    """One sentence for each."""
    found = []
    if frame["addition"].any():
        found.append("Our addition: the papers have no such exhibit.")
    if frame["stand_in"].any():
        found.append("STAND-IN DATA: padded MNIST digits take the place of CIFAR-10.")
    if frame["data"].str.contains("5,000-digit").any():
        found.append("MNIST is a sample of 5,000 digits.")
    for column, label in LABELS.items():
        if items := listed(frame, column):
            found.append(f"{label}: {items}.")
    if (runs := frame[frame["diverged"]].drop_duplicates("run_key")).size:
        names = "; ".join(map(_run_name, runs["settings"], runs["data"]))
        found.append(f"DIVERGED, and left out of every mean: {names}.")
    return found


def listed(frame: pd.DataFrame, column: str) -> str:
    """The distinct items of a label column. Those of one inner block are named together."""
    groups: dict[str, list[str]] = {}
    for item in dict.fromkeys(i for text in frame[column].unique() for i in text.split("; ") if i):
        name, _, value = item.partition(" ")
        block, _, key = name.rpartition(".")
        groups.setdefault(MODELS.get(block, block), []).append(f"{key} {value}")
    return "; ".join(f"{block} {', '.join(items)}".strip() for block, items in groups.items())


def _run_name(settings: str, data: str) -> str:
    own = json.loads(settings)
    parts = [f"{name} {own[name]}" for name in RUN_NAMES if name in own]
    return ", ".join(parts if data == "synthetic" else [data, *parts])
