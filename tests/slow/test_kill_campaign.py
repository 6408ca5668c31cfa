"""Twenty kills at random moments, through each way of starting the workflow."""

import random
import time

import pandas as pd
import psutil
import pytest

from kills import ALEXNET, kill
from project import BIN, Project

pytestmark = pytest.mark.slow
SETTINGS = ALEXNET | {"cubic_cnn": {"iterations": 4000}}


def command(project, wrapper, exhibit):
    settings = project.settings(**SETTINGS)
    if wrapper == "make":
        return [
            "make",
            "figures",
            f"VENV={BIN.parent}",
            f"--old-file={BIN.parent}/.workflow",  # Installs nothing.
            "CORES=2",
            f"ARGS={exhibit} {' '.join(settings)}",
        ]
    return [BIN / wrapper, exhibit, "--cores", "2", *settings]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    project = Project.clone(tmp_path_factory.mktemp("unbroken"))
    project.seconds = {}
    for exhibit in ("table_6_1", "table_6_2"):
        start = time.monotonic()
        project.run(command(project, "snakemake", exhibit))
        project.seconds[exhibit] = time.monotonic() - start
    return project


@pytest.mark.parametrize("trial", range(20))
def test_the_same_command_finishes_with_the_same_numbers(unbroken, project, trial):
    victim = ("snakemake", "job", "both")[trial % 3]
    wrapper = ("snakemake", "make", "overparam")[trial // 3 % 3]
    exhibit = ("table_6_1", "table_6_2")[trial % 2]
    build = project.start(command(project, wrapper, exhibit))
    time.sleep(random.Random(trial).uniform(0.1, 0.9) * unbroken.seconds[exhibit])
    survivors = kill(build, victim)
    project.run(command(project, wrapper, exhibit))
    assert not psutil.wait_procs(survivors, timeout=60)[1]
    pd.testing.assert_frame_equal(
        project.numbers(exhibit), unbroken.numbers(exhibit), check_exact=True
    )
    assert project.drawing(f"{exhibit}.md") == unbroken.drawing(f"{exhibit}.md")
