"""Where `make` takes torch from, with both indexes mocked on this machine; and Windows."""

import shutil
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pip
import pytest

from project import ENVIRONMENT, ROOT, Project

# A project that only needs torch. Its backend hands over a wheel that is already there.
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import glob, shutil

def build_editable(folder, *others, **options):
    [wheel] = glob.glob("*.whl")
    shutil.copy(wheel, folder)
    return wheel
"""
# Skips the seconds that a new environment takes to get a pip of its own.
PYTHON = f'if [ "$2" = venv ]; then set -- "$@" --without-pip; fi; exec "{sys.executable}" "$@"'
AS_ON_WINDOWS = """
import platform, runpy, sys
import platformdirs, snakemake.cli, snakemake.api, snakemake.workflow  # These know Windows.
sys.platform, platform.system = "win32", lambda: "Windows"
sys.modules.update(fcntl=None, resource=None)
"""


def write_wheel(folder, name, version, *needs):
    folder.mkdir(parents=True, exist_ok=True)
    fields = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {need}" for need in needs)]
    files = {
        "METADATA": "\n".join(["Metadata-Version: 2.1", *fields]),
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        "RECORD": "",
    }
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for file, text in files.items():
            wheel.writestr(f"{name}-{version}.dist-info/{file}", text)


def write_script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def indexes(tmp_path):
    """The address of a registry and of a CPU index, and the paths that were asked of them."""
    served, asked = tmp_path / "served", []
    write_wheel(served / "registry/torch", "torch", "2.0", "cuda", "sympy")
    write_wheel(served / "registry/cuda", "cuda", "1")
    write_wheel(served / "registry/sympy", "sympy", "1")
    for version in ("2.0+cpu", "3.0+cpu"):
        write_wheel(served / "cpu/torch", "torch", version, "sympy")

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a CUDA build to avoid")
@pytest.mark.parametrize(
    ("index", "card", "asks", "installed"),
    [
        ("cpu", False, True, {"torch-2.0+cpu"}),
        ("gone", False, True, {"torch-2.0", "cuda-1"}),
        ("", False, False, {"torch-2.0", "cuda-1"}),
        ("cpu", True, False, {"torch-2.0", "cuda-1"}),
    ],
    ids=["no card", "the index fails", "no index", "a card"],
)
def test_where_torch_comes_from(tmp_path, indexes, index, card, asks, installed):
    (address, asked), clone = indexes, tmp_path / "clone"
    write_wheel(clone, "mine", "1", "torch")
    (clone / "envs").mkdir()
    for name in ("Makefile", "envs/supported.py"):
        shutil.copy(ROOT / name, clone / name)
    (clone / "envs/constraints.txt").write_text("torch==2.0\n")
    (clone / "pyproject.toml").write_text(PYPROJECT)
    (clone / "backend.py").write_text(BACKEND)
    write_script(tmp_path / "tools/python3", PYTHON)
    write_script(tmp_path / "tools/nvidia-smi", "echo 'GPU 0: A card'" if card else "exit 9")
    (tmp_path / "tools/pip").symlink_to(Path(pip.__file__).parent)
    environment = {  # Nothing of this machine's own pip settings or proxies.
        "PATH": f"{tmp_path / 'tools'}:{ENVIRONMENT['PATH']}",
        "PYTHONPATH": str(tmp_path / "tools"),
        "PIP_CONFIG_FILE": "/dev/null",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_NO_CACHE_DIR": "1",
        "PIP_INDEX_URL": f"{address}/registry",
        "TORCH_INDEX": index and f"{address}/{index}",
    }
    output = Project(clone).run(["make", ".venv/.workflow"], env=environment)
    found = {path.stem for path in clone.glob(".venv/lib/*/site-packages/*.dist-info")}
    assert found == installed | {"mine-1", "sympy-1"}
    others = [path for path in asked if not path.startswith("/registry/")]
    assert bool(others) == asks
    assert all(path.startswith(f"/{index}/torch/") for path in others)
    assert ("That failed" in output) == (index == "gone")


@pytest.mark.parametrize(
    "start",
    [
        "from overparam.cli import main; main()",
        "runpy.run_module('overparam', run_name='__main__')",
        "snakemake.cli.main(['-n'])",
        "runpy.run_path('envs/supported.py')",
        "from overparam import lab",
    ],
    ids=["overparam", "python -m", "snakemake", "supported", "a study"],
)
def test_on_windows_each_command_says_to_use_wsl(project, start):
    output = project.run([sys.executable, "-c", AS_ON_WINDOWS + start], fails=True)
    assert "Use WSL" in output.strip().splitlines()[-1]
    assert "Traceback" not in output


def test_on_windows_make_says_to_use_wsl():
    assert "Use WSL" in Project(ROOT).run(["make", "-n", "OS=Windows_NT"], fails=True)
