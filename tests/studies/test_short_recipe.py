"""Table 6.1's short recipe: its schedule, its labels, its verdicts and how it is recorded."""

import math

import pytest
import torch

from made_up import ROWS
from overparam.adam.image_training import annealed
from overparam.errors import UserError
from overparam.jobs.gather import read_exhibit
from overparam.planning.ledger import find_claim
from overparam.planning.plan import Plan
from overparam.reporting.judging import verdicts
from overparam.reporting.recording import PENDING, record_exhibits
from overparam.review.verdicts import judge
from overparam.settings.merge import merge
from overparam.store.frames import read_frame, write_frame
from overparam.store.locations import REFERENCE
from overparam.studies.chapter_6.cifar10 import exhibits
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
        block = merge(exhibits.RESNET_WITHOUT_BFLOAT16, {"short": {"winograd": winograd}})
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
    monkeypatch.setattr(exhibits, "has_bfloat16", lambda: hardware)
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
    assert ("favours Adam" in row["reason"]) == (verdict == "inconclusive")


def store(runs):
    """Stores made-up results for these runs."""
    recorded = read_frame(ROOT / REFERENCE / "table_6_1.parquet")
    kept = ["test_accuracy", "best_test_accuracy", "correct", "hardware", "wall_seconds"]
    for run in runs:
        write_frame(recorded[:1][kept].assign(run_key=run.key, filters=[[1.0]]), run.path)


def test_full_runs_replace_short_ones_but_alexnet_keeps_both(own_folder):
    short, full = Plan(SHORT).runs["table_6_1"], Plan({"scale": "paper"}).runs["table_6_1"]
    store([*short, *(run for run in full if run.columns["model"] != "vgg16")])
    record_exhibits()
    frame = read_exhibit(REFERENCE / "table_6_1.parquet")
    assert frame.groupby("model")["epochs"].agg(list).to_dict() == {
        "alexnet": [100, 100, 20, 20],
        "resnet18": [100, 100],
        "vgg16": [20, 20],
    }
    assert "Short training favours Adam" in table_6_1(frame).note
    macros = table_6_1(frame.assign(test_accuracy=frame["epochs"])).results
    assert [macros[model, "sgd", "test_accuracy"].mean for model in ("alexnet", "vgg16")] == [
        100,
        20,
    ]
    plans = {"table_6_1": Plan({"scale": "paper"}, [])}
    claims = verdicts(REFERENCE, plans, REFERENCE / "none", recorded=True).set_index("claim")
    assert claims["reduced"].tolist() == ["", "vgg16 epochs 20 (short recipe)", ""]
    assert '"recipe": "short"' in claims.loc["6.1-gap-vgg16", "command"]
    assert "recipe" not in claims.loc["6.1-gap-alexnet", "command"]


def test_a_run_waits_among_the_pending_ones_until_its_part_is_whole(own_folder):
    first, second = Plan(SHORT).runs["table_6_1"][-2:]
    store([first])
    record_exhibits()
    assert [path.name for path in PENDING.glob("*/*")] == [first.path.name]
    assert not (REFERENCE / "table_6_1.parquet").exists()
    first.path.unlink()  # As on another machine, which has only what was committed.
    store([second])
    record_exhibits()
    recorded = read_frame(REFERENCE / "table_6_1.parquet")
    assert recorded["run_key"].tolist() == [first.key, second.key]
    assert not list(PENDING.glob("*/*"))
