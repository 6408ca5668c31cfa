"""Stops with one sentence on a Python or a system on which the lock cannot be installed."""

import platform
import shutil
import sys

system, machine = platform.system(), platform.machine()
if system == "Windows":
    sys.exit(
        "overparam does not run on Windows itself. Use WSL: run `wsl --install`, "
        "and install overparam inside it."
    )
if not (3, 11) <= sys.version_info[:2] <= (3, 14):
    sys.exit(
        f"overparam needs Python 3.11 to 3.14, and this is {platform.python_version()}. "
        "Name another, as in: make figures PYTHON=python3.12"
    )
if system == "Darwin":
    has_wheel = machine == "arm64" and int(platform.mac_ver()[0].split(".")[0]) >= 14
else:
    library, release = platform.libc_ver()
    has_glibc = library == "glibc" and [int(n) for n in release.split(".")[:2]] >= [2, 28]
    has_wheel = machine in ("x86_64", "aarch64") and has_glibc
if not has_wheel:
    sys.exit(
        f"torch has no wheel that overparam can use on this {system} ({machine}). It needs Linux "
        "with glibc 2.28 or later on x86-64 or ARM, or macOS 14 on Apple silicon."
    )
if sys.version_info[:2] == (3, 14) and not shutil.which("cc"):
    sys.exit(
        "On Python 3.14, Snakemake's dependency immutables has no wheel and needs a C compiler. "
        "Install one, or name another Python, as in: make figures PYTHON=python3.12"
    )
