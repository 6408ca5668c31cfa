"""Where the workflow's own files are: in the checkout, or inside the installed package."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
INSTALLED = (PACKAGE / "bundle").is_dir()
ROOT = PACKAGE / "bundle" if INSTALLED else PACKAGE.parent.parent
CONFIG = ROOT / "workflow" / "config"
REFERENCE = Path("figures/reference")
COMMAND = "overparam" if INSTALLED else "snakemake"
