"""The `overparam` command: Snakemake on this package's Snakefile, in the current folder."""

import argparse
import os
import re
import sys

from overparam import __version__
from overparam.store.locations import ROOT

EPILOG = """\
Every other argument goes to Snakemake. Put targets first: --config takes all that follows it.

examples:
  overparam --cores 2
  overparam fig_6_2 table_6_2 --cores 2
  overparam fig_4_1 --cores 2 --config scale=laptop data_dir=~/datasets
  overparam fig_6_2 --cores 2 --configfile my_settings.yaml
"""


def main() -> None:
    """Handles --help, --version and --list, and otherwise becomes Snakemake."""
    parser = argparse.ArgumentParser(
        prog="overparam",
        usage="overparam [TARGET ...] --cores N [SNAKEMAKE'S FLAGS]",
        description="Builds the exhibits into results/ and figures/, in the current folder.",
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"overparam {__version__}")
    parser.add_argument("--list", action="store_true", help="list the exhibits with their cost")
    parser.add_argument("--config", "-C", nargs="*", default=[], help=argparse.SUPPRESS)
    given = parser.parse_known_args()[0]
    if given.list:
        print(listing())
        return
    if wrong := [entry for entry in given.config if not re.match(r"[\w-]+=", entry)]:
        sys.exit(
            f"overparam: --config takes KEY=VALUE (got {wrong[0]!r}). Put targets before it, "
            "and write a setting inside a block as 'cubic_cnn={width: 40}'."
        )
    snakemake = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")]
    os.execv(sys.executable, [*snakemake, *sys.argv[1:]])  # One process, so signals reach it.


def listing() -> str:
    """The exhibits, with their estimated time at each scale."""
    from overparam.pipeline.catalog import EXHIBITS, STANDARD
    from overparam.pipeline.plan import Plan
    from overparam.review.durations import duration
    from overparam.settings.general import SCALES

    plans = [Plan({"scale": scale}) for scale in SCALES]
    rows: list[tuple[str, tuple[str, ...], str]] = [("exhibit", SCALES, "")]
    for name in STANDARD:
        seconds = (sum({run.key: run.seconds for run in p.runs[name]}.values()) for p in plans)
        rows.append((name, tuple(map(duration, seconds)), EXHIBITS[name].title))
    lines = (
        f"{name:<18}{''.join(f'{c:>9}' for c in costs)}  {title}" for name, costs, title in rows
    )
    return "\n".join(
        [*lines, "", "Estimated time on one CPU core. Exhibits that share runs pay once."]
    )
