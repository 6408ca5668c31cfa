"""Table 6.1."""

import pandas as pd

from overparam.names import MODELS, OPTIMIZERS
from overparam.plots.tables import Table


def draw(frame: pd.DataFrame) -> Table:
    header = [
        "Network",
        "Optimiser",
        "Training images",
        "Epochs",
        "Last epoch",
        "Best epoch",
        "Paper",
    ]
    rows = [
        [
            MODELS[model],
            OPTIMIZERS[run["optimizer"]],
            f"{run['train_images']:,}",
            str(run["epochs"]),
            "diverged" if run["diverged"] else f"{run['test_accuracy']:.2f}",
            f"{run['best_test_accuracy']:.2f}",
            f"{run['paper_test_accuracy']:.2f}",
        ]
        for model in MODELS
        for _, run in frame[frame["model"] == model].iterrows()
    ]
    data = "stand-in digits" if frame["stand_in"].all() else "CIFAR-10"
    note = (
        "One seed each. Paper is the value printed in Zou (2022), Table 6.1, after full training."
    )
    return Table(f"Test accuracy (%) with SGD and Adam on {data}", header, rows, note, 2)
