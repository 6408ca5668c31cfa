"""Kills, rival builds, full disks and damaged files."""

import json
import os
import shutil
import signal
import sys
from pathlib import Path

import pandas as pd
import pytest

from kills import ALEXNET, kill, wait_for
from overparam.planning.plan import Plan
from project import BIN, TINY, Project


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


def test_two_jobs_for_the_same_runs_compute_each_once(project):
    plan = Plan(TINY)
    job = plan.job_of("")[plan.runs["fig_6_2"][0].key]
    command = [
        sys.executable,
        "-m",
        "overparam",
        "job",
        "--settings",
        json.dumps(TINY),
        "compute",
        job.name,
    ]
    assert [process.wait() for process in [project.start(command) for _ in range(2)]] == [0, 0]
    assert (project.path / "started.log").read_text().count("Computed ") == len(job.runs)


def test_looking_at_the_workflow_changes_nothing_and_spares_a_running_build(project):
    looks = ["--list-rules"], ["--rulegraph"], ["-n", "--config", "scale=laptop", "data_dir=other"]
    before = project.files()
    for look in looks:
        project.run([BIN / "snakemake", *look])
    assert project.files() == before

    build = project.start(project.command("table_6_1", **ALEXNET))
    wait_for(lambda: project.runs("*/*.checkpoint"))
    os.killpg(build.pid, signal.SIGSTOP)
    try:
        before, locks = project.files(), list(project.path.glob("results/.state/builds/*"))
        for look in looks:
            project.run([BIN / "snakemake", *look])
        assert project.files() == before
        assert locks
        assert all(lock.exists() for lock in locks)
    finally:
        os.killpg(build.pid, signal.SIGCONT)
    assert build.wait() == 0


def test_one_build_makes_all_damaged_results_again(original, tmp_path):
    project = original.copy(tmp_path / "copy")
    made = [
        project.path / "results/quick/table_6_2.parquet",
        project.path / "figures/quick/table_6_2.md",
    ]
    for path in (*made, *project.runs()[:2]):
        path.write_bytes(path.read_bytes()[:-50])
    output = project.snakemake("table_6_2")
    assert (
        len(output.computed) == output.count("is damaged") == len(project.runs("*/*.damaged")) == 2
    )
    assert project.drawing("table_6_2.md") == original.drawing("table_6_2.md")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's /dev/full")
def test_a_full_disk_is_named_and_leaves_no_file(original, tmp_path):
    project = original.copy(tmp_path / "copy")
    shutil.rmtree(project.path / "figures/quick")
    (project.path / "figures/quick").mkdir()
    (project.path / "figures/quick/.table_6_2.tex.partial").symlink_to("/dev/full")
    assert "No space left on device" in project.snakemake("table_6_2", fails=True).last_screen
    assert not list(project.path.glob("figures/quick/*"))
    assert project.snakemake("table_6_2").jobs == {"table_6_2": 1}


def test_a_bugs_cause_is_on_the_last_screen(original, tmp_path):
    project = original.copy(tmp_path / "copy")
    project.edit("drawing/optimizers.py", 'name = run["optimizer"]', 'name = run["misspelt"]')
    assert "KeyError('misspelt')" in project.snakemake("table_6_2", fails=True).last_screen
