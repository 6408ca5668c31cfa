"""The lock resolves from the registry alone, on each system that the README names."""

import os
import sys

import pytest

from project import ENVIRONMENT, ROOT, Project

COMPILED = ("torch", "numpy", "scipy", "pandas", "pyarrow", "matplotlib", "pydantic-core")


@pytest.mark.registry
@pytest.mark.parametrize("python", ["3.11", "3.14"])
@pytest.mark.parametrize(
    "system", ["x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "aarch64-apple-darwin"]
)
def test_the_lock_resolves(system, python):
    command = [
        sys.executable,
        "-m",
        "uv",
        "pip",
        "compile",
        "--no-config",
        "pyproject.toml",
        "envs/dev.txt",
    ]
    command += [
        "-c",
        "envs/constraints.txt",
        "--python-platform",
        system,
        "--python-version",
        python,
    ]
    command += [f"--only-binary={name}" for name in COMPILED]
    local = {name for name in os.environ if "FIND_LINKS" in name}
    environment = {name: value for name, value in ENVIRONMENT.items() if name not in local}
    found = Project(ROOT).run(command, env=environment | {"MACOSX_DEPLOYMENT_TARGET": "14.0"})
    assert "\ntorch==" in found
    assert "+cpu" not in found


def test_an_unsupported_python_gets_a_sentence():
    check = "import runpy, sys; sys.version_info = (3, 10); runpy.run_path('envs/supported.py')"
    output = Project(ROOT).run([sys.executable, "-c", check], fails=True)
    assert output.startswith("overparam needs Python 3.11 to 3.14")
