"""The SLURM profile on a real cluster. pytest's --basetemp must be on a disk that its nodes see."""

import shutil
import subprocess

import pandas as pd
import pytest

from kills import wait_for
from project import Project

pytestmark = pytest.mark.slow
PROFILE = ["--profile", "workflow/profiles/slurm", "--slurm-status-command", "squeue"]
PROFILE += [
    "--slurm-init-seconds-before-status-checks",
    "3",
    "--seconds-between-status-checks",
    "3",
]


@pytest.fixture(autouse=True)
def _cluster():
    if not shutil.which("sinfo") or subprocess.run(["sinfo"], capture_output=True).returncode:
        pytest.skip("no SLURM controller answers")


@pytest.fixture
def local(tmp_path):
    return Project.clone(tmp_path / "local")


def test_the_cluster_gives_the_local_numbers(project, local):
    local.snakemake("fig_3_1", "table_6_2")
    assert "submitted with SLURM jobid" in project.snakemake("fig_3_1", "table_6_2", *PROFILE)
    for exhibit in ("fig_3_1", "table_6_2"):
        pd.testing.assert_frame_equal(project.numbers(exhibit), local.numbers(exhibit))


def test_a_cancelled_training_job_resumes(project, local):
    own = {"image_classifiers": {"models": ["alexnet"], "alexnet": {"epochs": 30}}}
    local.snakemake("table_6_1", cores=2, **own)
    build = project.start(project.command("table_6_1", *PROFILE, "--jobs", "1", **own))
    wait_for(lambda: project.runs("*/*.checkpoint"))
    log = (project.path / "started.log").read_text()
    project.run(["scancel", log.rpartition("SLURM jobid ")[2].split()[0]])
    assert build.wait() == 0
    logs = project.path.glob("results/.state/logs/*.log")
    assert any("resuming from its checkpoint" in path.read_text() for path in logs)
    pd.testing.assert_frame_equal(project.numbers("table_6_1"), local.numbers("table_6_1"))
