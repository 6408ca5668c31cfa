"""Rebuilds and judges the exhibits of Zou (2022) and of Cheng, Lee and Paquette."""

import sys

__version__ = "1.0.0"


def refuse_windows() -> None:
    """Every command starts here. Jobs need fork and file locks; the mathematics alone does not."""
    if sys.platform == "win32":
        sys.exit(
            "overparam does not run on Windows itself. Use WSL: run `wsl --install`, "
            "and install overparam inside it."
        )
