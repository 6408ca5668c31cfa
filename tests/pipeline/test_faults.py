"""Kills, rival builds, full disks and damaged files."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import torch

from kills import ALEXNET, kill, wait_for
from overparam.errors import UserError
from overparam.pipeline.devices import claim_device
from overparam.store.frames import DamagedFile, read_frame, write_frame
from project import Project


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = Project.clone(tmp_path_factory.mktemp("faults"))
    project.snakemake("table_6_2")
    return project


def test_a_killed_training_run_resumes_to_the_same_numbers(project, tmp_path):
    unbroken = Project.clone(tmp_path / "unbroken")
    unbroken.snakemake("table_6_1", **ALEXNET)
    build = project.start(project.command("table_6_1", **ALEXNET))
    wait_for(lambda: project.runs("*/*.checkpoint"))
    kill(build, "both")
    assert "resuming from its checkpoint" in project.snakemake("table_6_1", **ALEXNET)
    pd.testing.assert_frame_equal(
        project.numbers("table_6_1"), unbroken.numbers("table_6_1"), check_exact=True
    )


def test_two_builds_in_one_folder_compute_each_run_once(project, original):
    builds = [project.start(project.command("table_6_2", "--nolock")) for _ in range(2)]
    assert 0 in [build.wait() for build in builds]
    assert (project.path / "started.log").read_text().count("Computed ") == 4
    project.snakemake("table_6_2")
    pd.testing.assert_frame_equal(project.numbers("table_6_2"), original.numbers("table_6_2"))


def test_damaged_results_are_made_again(original, tmp_path):
    project = original.copy(tmp_path / "copy")
    for path in (
        project.path / "results/quick/table_6_2.parquet",
        project.path / "figures/quick/table_6_2.md",
    ):
        path.write_bytes(path.read_bytes()[:100])
    run = project.runs()[0]
    run.write_bytes(run.read_bytes()[:-50])
    failure = project.snakemake("table_6_2", fails=True)
    assert f"{run.name} is damaged" in failure.last_screen
    assert "Traceback" not in failure
    assert len(project.snakemake("table_6_2").computed) == 1
    assert project.drawing("table_6_2.md") == original.drawing("table_6_2.md")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's /dev/full")
def test_a_full_disk_is_named_and_leaves_no_file(original, tmp_path):
    project = original.copy(tmp_path / "copy")
    shutil.rmtree(project.path / "figures/quick")
    (project.path / "figures/quick").mkdir()
    (project.path / "figures/quick/.table_6_2.tex.partial").symlink_to("/dev/full")
    assert "No space left on device" in project.snakemake("table_6_2", fails=True).last_screen
    assert not list(project.path.glob("figures/quick/*"))
    assert project.snakemake("table_6_2").jobs == {"draw_table": 1}


def test_a_bugs_cause_is_on_the_last_screen(original, tmp_path):
    project = original.copy(tmp_path / "copy")
    project.edit("plots/table_6_2.py", '"optimizer"', '"misspelt"')
    assert "KeyError('misspelt')" in project.snakemake("table_6_2", fails=True).last_screen


def test_a_flipped_bit_is_never_read_as_a_number(tmp_path):
    frame, path = pd.DataFrame({"x": torch.arange(300.0).sin().tolist()}), tmp_path / "rows.parquet"
    write_frame(frame, path)
    intact = path.read_bytes()
    for position in range(100, 1200, 50):
        path.write_bytes(intact[:position] + bytes([intact[position] ^ 4]) + intact[position + 1 :])
        with pytest.raises(DamagedFile):
            read_frame(path)


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-200], lambda b: b[:2000] + b"??" + b[2002:], lambda b: b""]
)
def test_a_damaged_checkpoint_starts_the_run_again(tracker, damage, capsys):
    tracker.update(1, 2, {"W": torch.ones(1000)}, save=True)
    tracker.path.write_bytes(damage(tracker.path.read_bytes()))
    assert tracker.resume() is None
    assert "is damaged" in capsys.readouterr().err


def test_jobs_spread_over_gpus_and_wait_for_a_free_one(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(
        torch.cuda, "get_device_properties", lambda i: SimpleNamespace(uuid=f"card{i}")
    )
    first, second, waits = claim_device("auto"), claim_device("cuda"), []
    assert (first.__enter__(), second.__enter__()) == ("cuda:0", "cuda:1")
    monkeypatch.setattr("time.sleep", lambda _: waits.append(second.__exit__(None, None, None)))
    with claim_device("auto") as third:
        assert (third, len(waits)) == ("cuda:1", 1)
    first.__exit__(None, None, None)


def test_asking_for_a_gpu_that_is_not_there_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    with pytest.raises(UserError, match="no GPU"), claim_device("cuda"):
        pass
