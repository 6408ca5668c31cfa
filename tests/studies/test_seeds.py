"""Table 6.1 and Figure 6.1 over several seeds."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from made_up import grid
from overparam.planning.ledger import find_claim
from overparam.planning.plan import Plan
from overparam.settings.merge import merge
from overparam.studies.chapter_6.cifar10.plots import table_6_1
from plotted import cells
from project import TINY, made


def planned(exhibit, **block):
    return Plan({"scale": "paper", "image_classifiers": block}, [exhibit]).runs[exhibit]


def keys(exhibit, **block):
    return {run.key for run in planned(exhibit, **block)}


def test_each_of_several_seeds_has_the_runs_that_it_has_alone():
    assert keys("table_6_1", seeds=[0, 3]) == keys("table_6_1") | keys("table_6_1", seed=3)
    assert keys("table_6_1", seeds=[100], models=["alexnet"]) <= keys("fig_6_1")


def test_the_figure_shares_its_later_seeds_with_the_table():
    runs = planned("fig_6_1", seeds=[0, 1, 2])
    fresh = [run for run in runs if run.columns["filter_seed"] == "fresh"]
    assert [run.settings["seed"] for run in fresh] == [1] * 3 + [2] * 3  # Each has its start.
    assert len({run.key for run in fresh} & keys("table_6_1", seeds=[0, 1, 2])) == 4


def test_the_other_adams_differ_from_adam_in_their_decay_alone():
    _, adam, more, adamw = planned(
        "table_6_1", models=["resnet18"], other_adams={"models": ["resnet18"]}
    )
    for run, changes in (
        (more, {"weight_decay": 5e-4}),
        (adamw, {"weight_decay": 0.05, "decoupled_weight_decay": True}),
    ):
        assert run.settings == adam.settings | {"options": adam.settings["options"] | changes}


def test_the_gap_is_paired_by_seed_and_a_seed_needs_both_runs():
    sgd, adam = [90.0, 80.0, 70.0], [89.0, 78.5, 68.9]
    rows = pd.DataFrame({"optimizer": ["sgd"] * 4 + ["adam"] * 3, "seed": [0, 1, 2, 3, 2, 1, 0]})
    rows["test_accuracy"] = [*sgd, 10, *adam[::-1]]
    claim = find_claim("6.1-gap-vgg16")
    assert claim.measure(rows) == pytest.approx(
        (1.2, *stats.ttest_rel(sgd, adam).confidence_interval())
    )
    rows["weight_decay"] = 0.1
    assert claim.detail(rows).startswith("The interval is over 3 seeds")
    assert claim.detail(rows[rows["seed"] == 0]).startswith("One seed")


def test_the_filters_are_judged_over_the_later_seeds_alone():
    rows = grid(seed=[1, 2, 3, 100], optimizer=["sgd", "adam"], filter=range(4))
    rows = rows.assign(recipe=np.where(rows["seed"] == 100, "fresh_seed", "later_seed"))
    rows = rows.assign(learnt_energy=1.0, flatness=rows["seed"] * (rows["optimizer"] == "adam"))
    expected = stats.ttest_1samp([1, 2, 3], 0).confidence_interval()
    assert find_claim("6.1-noisy-filters").measure(rows) == pytest.approx((2, *expected))


def test_one_setting_gives_both_exhibits_their_seeds(own_folder):
    settings = merge(TINY, {"image_classifiers": {"models": ["alexnet"], "seeds": [0, 1]}})
    filters = made("fig_6_1", settings)
    assert filters.groupby("seed")["start_kept"].min().gt(0.8).to_dict() == {0: True, 1: True}
    rows = made("table_6_1", settings)
    assert {row[0][1]: dict(row)["AlexNet"] for row in cells(table_6_1(rows))}["Seeds"] == "2"

    rows.loc[0, ["diverged", "test_accuracy"]] = True, np.nan
    assert dict(cells(table_6_1(rows))[0])["AlexNet"] == f"{rows.loc[1, 'test_accuracy']:.2f}"
