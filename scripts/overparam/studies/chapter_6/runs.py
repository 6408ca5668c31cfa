"""Chapter 6's exhibits. Their runs are in `runs_images` and `runs_patches`."""

import json

from overparam.studies.chapter_6.runs_images import alexnets, image_classifiers
from overparam.studies.chapter_6.runs_patches import (
    adam_sweep,
    convex,
    cubic_cnns,
    cubic_cnns_and_start,
    more_seeds,
    other_optimizers,
    overlap,
)
from overparam.studies.chapter_6.settings import Settings as Settings
from overparam.studies.exhibit import Exhibit, Outcome, unknown

ALEXNET_SEEDS, LARGE_SEEDS = [0, 1, 2, 3, 4, 5], [0, 1, 2]  # Those that we declared for a GPU.

EXHIBITS = [
    Exhibit(
        "table_6_1",
        "Table 6.1: Adam against SGD on CIFAR-10",
        image_classifiers,
        ("image_classifiers",),
        draw="overparam.studies.chapter_6.tables:table_6_1",
        summary="overparam.studies.chapter_6.summary:table_6_1",
        outcome=Outcome("test_accuracy", ("model", "optimizer")),
        recorded_from=("paper",),
        recorded_with=(
            {},
            {"image_classifiers": {"recipe": "short"}},
            {"image_classifiers": {"models": ["alexnet"], "seeds": [0, 100]}},
            {"image_classifiers": {"models": ["alexnet"], "seeds": [*ALEXNET_SEEDS, 100]}},
            {"image_classifiers": {"models": ["vgg16", "resnet18"], "seeds": LARGE_SEEDS}},
            {
                "image_classifiers": {
                    "models": ["resnet18"],
                    "other_adams": {"models": ["resnet18"]},
                }
            },
        ),
        before_recording="overparam.studies.chapter_6.recording:better_replaces_lesser",
        later_columns={"recipe": "full", "superseded": False},
        part="model",
        part_setting=("image_classifiers", "models"),
    ),
    Exhibit(
        "fig_6_1",
        "Figure 6.1: AlexNet's first layer",
        alexnets,
        ("image_classifiers",),
        draw="overparam.studies.chapter_6.plots:fig_6_1",
        summary="overparam.studies.chapter_6.summary:fig_6_1",
        outcome=Outcome("high_frequency_energy", ("recipe", "optimizer")),
        more="overparam.studies.chapter_6.plots:every_pair",
        recorded_with=(
            {},
            {"image_classifiers": {"filter_seeds": ["fresh"], "seeds": ALEXNET_SEEDS}},
        ),
        part="filter_seed",
        part_setting=("image_classifiers", "filter_seeds"),
        later_columns={
            "recipe": "table_6_1",
            "filter_seed": "first",
            **unknown("start_kept", "lr", "weight_decay", "learnt_energy", "flatness"),
            **unknown("accuracy_by_epoch"),
        },
    ),
    Exhibit(
        "table_6_2",
        "Table 6.2: Adam against GD on the patch model",
        cubic_cnns_and_start,
        ("cubic_cnn",),
        draw="overparam.studies.chapter_6.tables:table_6_2",
        summary="overparam.studies.chapter_6.summary:table_6_2",
        outcome=Outcome("test_error", ("optimizer",)),
        later_columns=unknown("untrained_error"),
    ),
    Exhibit(
        "fig_6_2",
        "Figure 6.2: feature learning and noise memorisation",
        cubic_cnns,
        ("cubic_cnn",),
        draw="overparam.studies.chapter_6.plots:fig_6_2",
        outcome=Outcome("noise_memorisation", ("optimizer",), ("iteration",)),
    ),
    Exhibit(
        "theory_convex",
        "Theorem 6.3.2: Adam and GD on a convex problem",
        convex,
        ("theory_convex", "cubic_cnn"),
        draw="overparam.studies.chapter_6.plots_theory:theory_convex",
        outcome=Outcome("test_error", ("model", "optimizer"), ("iteration",)),
        addition=True,
    ),
    Exhibit(
        "theory_seeds",
        "Table 6.2's setting on more seeds",
        more_seeds,
        ("theory_seeds", "cubic_cnn"),
        draw="overparam.studies.chapter_6.plots_seeds:theory_seeds",
        outcome=Outcome("test_error", ("case", "optimizer")),
        summary="overparam.studies.chapter_6.summary:theory_seeds",
        addition=True,
    ),
    Exhibit(
        "theory_adam_sweep",
        "Section 6.6: where Adam's gap comes and goes",
        adam_sweep,
        ("theory_adam_sweep", "cubic_cnn"),
        draw="overparam.studies.chapter_6.plots_theory:theory_adam_sweep",
        outcome=Outcome("test_error", ("swept", "optimizer"), ("value",)),
        summary="overparam.studies.chapter_6.summary:theory_adam_sweep",
        addition=True,
        later_columns={
            "dimension": lambda rows: [
                json.loads(s)["patches"]["dimension"] for s in rows["settings"]
            ]
        },
    ),
    Exhibit(
        "theory_overlap",
        "Theorem 6.3.1: the test error as the examples' noise stops overlapping",
        overlap,
        ("theory_overlap", "cubic_cnn"),
        draw="overparam.studies.chapter_6.plots_theory:theory_overlap",
        outcome=Outcome("test_error", ("optimizer", "dimension", "feature_noise")),
        addition=True,
    ),
    Exhibit(
        "theory_optimizers",
        "Table 6.2's question, asked of seven more optimisers",
        other_optimizers,
        ("theory_optimizers", "cubic_cnn"),
        draw="overparam.studies.chapter_6.plots_theory:theory_optimizers",
        outcome=Outcome("test_error", ("optimizer",)),
        addition=True,
        by_default=False,
        later_columns={"converged": lambda rows: rows["train_error"] == 0, **unknown("tolerance")},
    ),
]
