"""The hardware and library versions that a result records."""

import json
import os
import platform
import re
import resource
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from overparam import __version__

LIBRARIES = ("torch", "numpy", "pandas")
OLDER_CARDS = (
    "The locked torch is built for CUDA 13, which needs a card from Turing on and driver 580. For "
    "an older card or driver, install its build for CUDA 12.6: python -m pip install "
    "--force-reinstall torch==2.13.0 --index-url https://download.pytorch.org/whl/cu126"
)


def processor() -> str:
    """The CPU's name."""
    if sys.platform == "linux" and (
        found := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    ):
        return found[1]
    return platform.machine()


def versions() -> str:
    """The versions of Python, of this package and of the numerical libraries, as JSON."""
    ours = {"overparam": __version__, "python": platform.python_version()}
    return json.dumps(
        ours | {name: sys.modules[name].__version__ for name in LIBRARIES if sys.modules.get(name)}
    )


def memory_megabytes() -> float:
    """This machine's memory."""
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e6


def visible_gpus() -> int:
    """The NVIDIA GPUs that torch could use here, counted without importing it."""
    if not shutil.which("nvidia-smi") or version("torch").endswith("+cpu"):
        return 0
    listing = subprocess.run(["nvidia-smi", "--list-gpus"], capture_output=True, text=True).stdout
    count = len(re.findall(r"^GPU \d", listing, re.MULTILINE))
    if (allowed := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        return count
    return min(count, len(re.findall(r"(?:^|,)\s*\w", allowed)))


def peak_megabytes() -> float:
    """The most memory that this process has held."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
