"""Exactly the affected jobs rerun."""

import os
import shutil
import sys

import numpy as np
import pandas as pd
import pytest

from project import TINY, Project

TARGETS = ("table_6_2", "fig_6_2", "table_5_1")
NOTHING = "Nothing to be done"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = Project.clone(tmp_path_factory.mktemp("reruns"))
    project.snakemake(*TARGETS)
    return project


@pytest.fixture
def built(original, tmp_path):
    return original.copy(tmp_path / "copy")


def test_nothing_reruns_after_changes_that_change_nothing(built, tmp_path):
    assert NOTHING in built.snakemake(*TARGETS, "-n")
    for path in sorted(built.path.rglob("*"), reverse=True):
        os.utime(path)
    for git in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "-mx"],
    ):
        built.run(["git", *git])
    built.edit(
        "adam/cubic_cnn.py", '"""F_y - F_{-y} for each example."""', '"""Reworded."""  # A comment.'
    )
    built.edit("plots/theme.py", "Inches:", "In inches:")
    moved = Project(built.path.rename(tmp_path / "elsewhere"))
    reordered = dict(reversed(TINY["cubic_cnn"].items())) | {
        "seeds": [1, 0],
        "adam_step_size": "1e-2",
    }
    assert NOTHING in moved.snakemake(*TARGETS, cubic_cnn=reordered, data_dir="other", device="cpu")
    shutil.rmtree(moved.path / ".snakemake")
    assert NOTHING in moved.snakemake(*TARGETS)


def test_there_and_back_without_snakemakes_records(built):
    before = built.drawing("table_6_2.md"), built.frame("table_6_2")
    changed = built.snakemake("table_6_2", cubic_cnn={"gd_step_size": 0.001})
    assert changed.computed == [f"cubic_cnn optimizer=gd width=4 seed={seed}" for seed in (0, 1)]
    assert built.drawing("table_6_2.md") != before[0]
    shutil.rmtree(built.path / ".snakemake")
    assert built.snakemake("figures/quick/table_6_2.md").jobs == {"gather": 1, "draw_table": 1}
    assert built.drawing("table_6_2.md") == before[0]
    pd.testing.assert_frame_equal(built.frame("table_6_2"), before[1])


def test_a_new_value_in_a_sweep_runs_alone(built):
    before = built.frame("table_6_2")
    output = built.snakemake("table_6_2", cubic_cnn={"seeds": [7, 0, 1]}, variant="more")
    assert output.computed == [
        f"cubic_cnn optimizer={name} width=4 seed=7" for name in ("adam", "gd")
    ]
    after = built.frame("table_6_2", "quick-more")
    assert after.loc[after["seed"] < 7, "loss"].tolist() == before["loss"].tolist()
    assert NOTHING in built.snakemake(*TARGETS, "-n")


def test_a_formula_reruns_what_imports_it_however_indirectly(built):
    built.edit("linear/sgd.py", "2 * steps**2", "4 * steps**2")
    assert NOTHING in built.snakemake(*TARGETS, "-n")
    built.edit("products.py", "return left @ right", "return 2 * left @ right")
    before = built.frame("table_6_2")["loss"]
    output = built.snakemake("table_6_2", "table_5_1")
    assert [name.split()[0] for name in output.computed] == ["cubic_cnn"] * 4
    assert (built.frame("table_6_2")["loss"] != before).all()


def test_a_plot_or_the_theme_redraws_and_trains_nothing(built):
    built.edit("plots/table_5_1.py", '"Network"]', '"Depth"]')
    assert built.snakemake(*TARGETS).jobs == {"draw_table": 1}
    assert b"| Depth |" in built.drawing("table_5_1.md")
    built.edit("plots/theme.py", "WIDTH = 7.0", "WIDTH = 6.0")
    assert built.snakemake(*TARGETS, "-n").jobs == {"draw_figure": 1, "draw_table": 2}


def test_a_forced_job_hides_no_stale_table(built):
    built.edit("plots/table_5_1.py", '"Network"]', '"Depth"]')
    assert not built.snakemake("table_5_1", "--forcerun", "compute").computed
    assert b"| Depth |" in built.drawing("table_5_1.md")


def test_a_changed_data_file_reruns_its_run(built):
    rng = np.random.default_rng(0)
    X, own = rng.normal(size=(20, 3)), {"custom": {"path": "mine.npz"}}
    np.savez(built.path / "mine.npz", X=X, y=X[:, 0] + rng.normal(size=20))
    built.snakemake("results/quick/custom.parquet", **own)
    np.savez(built.path / "mine.npz", X=X, y=X[:, 1])
    assert built.snakemake(*TARGETS, "custom", "-n", **own).jobs == {
        "compute": 1,
        "gather": 1,
        "draw_figure": 1,
    }


def test_another_clone_on_more_cores_gives_the_same_bytes(original, project):
    project.snakemake("fig_6_2", cores=2)
    pd.testing.assert_frame_equal(
        project.numbers("fig_6_2"), original.numbers("fig_6_2"), check_exact=True
    )
    for name in ("fig_6_2.pdf", "fig_6_2.png"):
        assert project.drawing(name) == original.drawing(name)


def test_a_cell_trained_elsewhere_completes_the_table(project, tmp_path):
    other, own = Project.clone(tmp_path / "other"), {"image_classifiers": {"models": ["alexnet"]}}
    train = [sys.executable, "-m", "overparam", "train", "alexnet", "adam", "--scale", "quick"]
    stored = other.run([*train, *other.settings()], env={"PYTHONPATH": "scripts"}).splitlines()[-1]
    (project.path / stored).parent.mkdir(parents=True)
    shutil.copy(other.path / stored, project.path / stored)
    assert project.snakemake("table_6_1", "-n", **own).jobs["train_cnn"] == 1


def test_forget_and_prune_remove_what_they_say(built):
    assert "exhibits=" in built.snakemake("forget", fails=True).last_screen
    kept = built.runs()
    shutil.copy(kept[0], kept[0].with_stem("0123456789abcdef"))
    built.snakemake("prune")
    assert built.runs() == kept
    built.snakemake("forget", exhibits="table_5_1")
    assert built.snakemake(*TARGETS, "-n").jobs == {"compute": 1, "gather": 1, "draw_table": 1}
