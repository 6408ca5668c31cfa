"""The package outside the checkout, in conda, and on another Python. These download packages."""

import os
import shutil
import sys

import pytest

from project import ENVIRONMENT, ROOT, Project

pytestmark = pytest.mark.slow
KEYS = (
    "from overparam.pipeline.plan import Plan;"
    "print([run.key for runs in Plan({'scale': 'paper'}).runs.values() for run in runs])"
)


@pytest.fixture
def empty(tmp_path):
    (tmp_path / "empty folder").mkdir()
    return Project(tmp_path / "empty folder")


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    Project(folder).run([sys.executable, "-m", "venv", folder])
    return folder / "bin"


def keys_of_the_checkout():
    return Project(ROOT / "scripts").run([sys.executable, "-c", KEYS])


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_command_works_in_an_empty_folder(venv, empty, tmp_path, source):
    if source == "wheel":
        empty.run([venv / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT])
    requirement = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    empty.run([venv / "pip", "uninstall", "--yes", "overparam"])
    empty.run([venv / "pip", "install", requirement])
    empty.run([venv / "overparam", "fig_3_1", "table_5_1", "--cores", "2"])
    assert len(empty.frame("fig_3_1")) == 48
    assert b"polylog" in empty.drawing("table_5_1.md")
    assert empty.run([venv / "python", "-c", KEYS]) == keys_of_the_checkout()


def test_python_3_12_gives_the_same_keys(empty):
    if not (python := shutil.which(os.environ.get("OVERPARAM_TEST_PYTHON", "python3.12"))):
        pytest.skip("python3.12 is not on PATH; OVERPARAM_TEST_PYTHON may name one")
    empty.run([python, "-m", "venv", "venv"])
    pins = ["--constraint", ROOT / "envs/constraints.txt"]
    empty.run([empty.path / "venv/bin/pip", "install", *pins, "pydantic", "pyyaml"])
    found = empty.run([empty.path / "venv/bin/python", "-c", KEYS], cwd=ROOT / "scripts")
    assert found == keys_of_the_checkout()


def test_the_workflow_runs_in_the_conda_environment(project, tmp_path):
    if not (tool := next(filter(shutil.which, ["micromamba", "mamba", "conda"]), None)):
        pytest.skip("no conda, mamba or micromamba on PATH")
    prefix = tmp_path / "conda"
    project.run(
        [tool, "env", "create", "--yes", "--prefix", prefix, "--file", "envs/environment.yaml"]
    )
    command = [prefix / "bin/snakemake", "fig_6_2", "fig_4_1", "--cores", "2", *project.settings()]
    project.run(command, env=ENVIRONMENT | {"PATH": "/usr/bin:/bin"})
    assert project.drawing("fig_6_2.pdf").startswith(b"%PDF")
    assert project.frame("fig_4_1")["loss"].notna().all()
