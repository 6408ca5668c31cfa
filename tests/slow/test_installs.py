"""The package outside the checkout, in conda, and on another Python. These download packages."""

import os
import shutil
import sys
import tomllib

import pytest

from overparam.planning.ledger import CLAIMS
from project import BIN, ENVIRONMENT, FIXTURES, ROOT, Project

pytestmark = pytest.mark.slow
KEYS = (
    "from overparam.planning.plan import Plan;"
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
    (empty.path / "torch.py").touch()  # A plan looks for an optimiser's package, and imports none.
    command = ["env", f"PYTHONPATH={empty.path}", empty.path / "venv/bin/python", "-c", KEYS]
    found = empty.run(command, cwd=ROOT / "scripts")
    assert found == keys_of_the_checkout()


def test_jobs_run_in_the_conda_environment(project):
    if not shutil.which("conda"):
        pytest.skip("conda is not on PATH")
    project.snakemake("fig_6_2", "fig_4_1", "--sdm", "conda", cores=2)
    assert project.drawing("fig_6_2.pdf").startswith(b"%PDF")
    [python] = project.path.glob(".snakemake/conda/*/bin/python")
    version = project.run([python, "-c", "import platform; print(platform.python_version())"])
    assert project.frame("fig_4_1")["versions"].str.contains(version.strip()).all()


def test_uv_runs_a_clone_and_installs_the_tool(empty, tmp_path):
    empty.run(["git", "clone", ROOT, "clone"])
    clone, uv = Project(empty.path / "clone"), [BIN / "uv"]
    clone.run([*uv, "run", "snakemake", *clone.command("fig_6_2")[1:]])
    assert clone.drawing("fig_6_2.pdf").startswith(b"%PDF")
    places = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    empty.run([*uv, "tool", "install", f"git+{ROOT.as_uri()}"], env=ENVIRONMENT | places)
    empty.run([tmp_path / "bin/overparam", *empty.command("table_6_2")[1:]])
    assert b"| Adam |" in empty.drawing("table_6_2.md")


def test_the_lowest_stated_versions_build_everything(project):
    project.run([sys.executable, "-m", "venv", "lowest"])
    stated = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    pins = [text.partition(",")[0].replace(">=", "==") for text in stated]
    project.run([BIN / "uv", "pip", "install", "--python", "lowest/bin/python", *pins])
    own = {"custom": {"path": str(FIXTURES / "mine.csv")}, "style": {"venue": "icml"}}
    command = project.command("all", "custom", "theory_optimizers", cores=2, **own)
    project.run([project.path / "lowest/bin/snakemake", *command[1:]])
    assert len(project.frame("claims")) == len(CLAIMS)
