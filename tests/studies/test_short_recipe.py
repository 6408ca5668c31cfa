"""Table 6.1's short recipe: its schedule, its labels, and its verdicts."""

import math

import pytest
import torch

from made_up import ROWS
from overparam.adam.image_training import annealed
from overparam.errors import UserError
from overparam.jobs.gather import read_exhibit
from overparam.planning import cpu_time
from overparam.planning.ledger import find_claim
from overparam.planning.plan import Plan
from overparam.review.verdicts import judge
from overparam.settings.merge import merge
from overparam.store.frames import read_frame
from overparam.store.locations import REFERENCE
from overparam.studies.chapter_6.cifar10.plots import table_6_1
from project import ROOT, TINY, made

SHORT = {"scale": "paper", "image_classifiers": {"recipe": "short"}}


def test_the_schedule_is_torchs_linear_warm_up_and_decay():
    optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1)
    linear = torch.optim.lr_scheduler.LinearLR
    pieces = [linear(optimizer, 1 / 4, 1, total_iters=3), linear(optimizer, 1, 0, total_iters=16)]
    schedule = torch.optim.lr_scheduler.SequentialLR(optimizer, pieces, [4])
    for step in range(20):
        assert annealed(step, 20, 0.2) == pytest.approx(optimizer.param_groups[0]["lr"])
        optimizer.step()
        schedule.step()


def test_the_declared_recipe_has_all_images_and_changes_no_other_exhibit():
    short, full = Plan(SHORT), Plan({"scale": "paper"})
    runs = short.runs["table_6_1"]
    assert [run.settings["epochs"] for run in runs] == [20, 20, 15, 15, 20, 20]
    assert {run.settings["train_images"] for run in runs} == {50_000}
    assert short.columns("table_6_1", runs[2])["reduced"] == "resnet18.epochs 15 (short recipe)"
    assert [r.key for r in short.runs["fig_6_1"]] == [r.key for r in full.runs["fig_6_1"]]


@pytest.mark.parametrize(
    ("recipe", "wanted", "taken"),
    [("short", True, True), ("short", False, False), ("full", True, False)],
)
def test_only_the_short_recipe_takes_winograd(own_folder, monkeypatch, recipe, wanted, taken):
    changed = []
    monkeypatch.setattr("overparam.studies.chapter_6.cifar10.train.use_winograd", changed.append)
    block = {"models": ["alexnet"], "recipe": recipe, "short": {"winograd": wanted}}
    made("table_6_1", merge(TINY, {"image_classifiers": block}))
    assert len(changed) == 2 * taken


def test_large_tiles_change_only_the_keys_and_the_estimates_of_the_runs_that_take_them():
    float32 = merge(SHORT, {"image_classifiers": {"precision": "float32"}})
    large = merge(float32, {"image_classifiers": {"short": {"large_tiles": True}}})
    pairs = zip(Plan(float32).runs["table_6_1"], Plan(large).runs["table_6_1"], strict=True)
    for before, after in pairs:
        takes_them = before.columns["model"] != "alexnet"
        assert (before.key != after.key) == (after.seconds < before.seconds) == takes_them
    assert [r.key for r in Plan(large).runs["fig_6_1"]] == [
        r.key for r in Plan(float32).runs["fig_6_1"]
    ]


def test_winograd_changes_no_key_of_a_run_with_large_tiles():
    def keys(winograd):
        block = {"models": ["resnet18"], "recipe": "short", "precision": "float32"}
        block["short"] = {"large_tiles": True, "winograd": winograd}
        return [run.key for run in Plan({"image_classifiers": block}).runs["table_6_1"]]

    assert keys(winograd=True) == keys(winograd=False)


def test_large_tiles_are_refused_in_bfloat16():
    with pytest.raises(UserError, match="large_tiles needs precision: float32"):
        Plan(merge(SHORT, {"image_classifiers": {"short": {"large_tiles": True}}}))


def test_a_run_with_large_tiles_differs_only_by_rounding(own_folder):
    block = {"models": ["resnet18"], "recipe": "short"}
    losses = [
        made("table_6_1", merge(TINY, {"image_classifiers": block | {"short": short}}))[
            "train_loss"
        ]
        for short in ({"large_tiles": True}, {"winograd": False})
    ]
    assert losses[0].tolist() != losses[1].tolist()
    assert losses[0].tolist() == pytest.approx(losses[1].tolist(), rel=1e-4)


def test_both_optimisers_follow_the_schedule_step_by_step(own_folder, monkeypatch):
    rates = {torch.optim.SGD: [], torch.optim.Adam: []}
    for kind, seen in rates.items():
        monkeypatch.setattr(
            kind, "step", lambda self, seen=seen: seen.append(self.param_groups[0]["lr"])
        )
    block = {"models": ["alexnet"], "recipe": "short", "alexnet": {"epochs": 9}}
    block["short"] = {"alexnet_epochs": 3, "warm_up": 1 / 3, "test_every": 2}
    rows = made("table_6_1", merge(TINY, {"image_classifiers": block}))
    shares = [0.5, 1, 1, 0.75, 0.5, 0.25]
    assert rates[torch.optim.SGD] == pytest.approx([0.01 * share for share in shares])
    assert rates[torch.optim.Adam] == pytest.approx([0.001 * share for share in shares])
    assert [math.isnan(a) for a in rows["accuracy_by_epoch"][0]] == [True, False, False]
    assert rows["epochs"].tolist() == [3, 3]
    assert rows["best_test_accuracy"].notna().all()


@pytest.mark.parametrize(
    ("hardware", "precision", "warns"),
    [(False, "bfloat16", True), (True, "bfloat16", False), (False, "float32", False)],
)
def test_slow_bfloat16_is_announced_first(
    own_folder, monkeypatch, capsys, hardware, precision, warns
):
    monkeypatch.setattr(cpu_time, "has_bfloat16", lambda: hardware)
    monkeypatch.setattr("overparam.studies.chapter_6.cifar10.train.train_epoch", lambda *_: 1 / 0)
    block = {"models": ["alexnet"], "precision": precision}
    with pytest.raises(ZeroDivisionError):
        made("table_6_1", merge(TINY, {"image_classifiers": block}))
    assert ("12 times slower" in capsys.readouterr().err) == warns


@pytest.mark.parametrize(
    ("recipe", "holds", "verdict"),
    [
        ("full", False, "not reproduced"),
        ("short", False, "inconclusive"),
        ("short", True, "reproduced"),
    ],
)
def test_a_miss_under_the_short_recipe_refutes_nothing(recipe, holds, verdict):
    rows = ROWS["table_6_1"](holds).assign(recipe=recipe, epochs=20, train_images=50_000)
    rows = rows.assign(scale="paper", data="", stand_in=False, stand_in_alike=False)
    rows = rows.assign(diverged=False, reduced="", changed="", run_key="key")
    row = judge(find_claim("6.1-gap-vgg16"), rows)
    assert row["verdict"] == verdict
    assert ("favoured Adam" in row["reason"]) == (verdict == "inconclusive")


def test_the_record_has_alexnet_in_full_and_the_others_in_short():
    runs = Plan({"scale": "recorded"}).runs["table_6_1"]
    assert {
        (run.columns["model"], run.settings["epochs"], run.columns["superseded"]) for run in runs
    } == {
        ("alexnet", 100, False),
        ("alexnet", 20, True),
        ("vgg16", 20, False),
        ("resnet18", 10, False),
    }


def test_a_short_run_beside_the_full_one_is_in_no_cell_and_no_verdict():
    frame = read_exhibit(ROOT / REFERENCE / "table_6_1.parquet")
    macros = table_6_1(frame.assign(test_accuracy=frame["epochs"])).results
    means = [macros[model, "sgd", "test_accuracy"].mean for model in ("alexnet", "vgg16")]
    assert means == [100, 20]
    claims = read_frame(ROOT / REFERENCE / "claims.parquet").set_index("claim")
    assert claims.loc["6.1-gap-alexnet", "reduced"] == ""
    assert "epochs 20" in claims.loc["6.1-gap-vgg16", "reduced"]
