"""The `overparam` command: Snakemake on this package's Snakefile, in the current folder."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from contextlib import chdir
from itertools import takewhile
from pathlib import Path
from typing import Any

from overparam import __version__, refuse_windows
from overparam.errors import UserError
from overparam.settings.files import check_command_line, snakemake_flags
from overparam.store.locations import ROOT
from overparam.studies.custom.command import tune

EPILOG = """\
Every other argument goes to Snakemake. Put targets first: --config takes all that follows it.

examples:
  overparam --cores 2
  overparam fig_6_2 table_6_2 --cores 2
  overparam fig_4_1 --cores 2 --config scale=laptop data_dir=~/datasets
  overparam fig_6_2 --cores 2 --configfile my_settings.yaml
  overparam check 6.2-tests-adam
  overparam verify
  overparam new mine && overparam --cores 2 --configfile mine.yaml
  overparam tune mine.csv --target price --batch-size 32 --steps 500
"""
# What matters most of profiles/default, which a folder of that name in the user's would hide.
PROFILE = ["--rerun-triggers", "software-env", "--scheduler", "greedy", "--ignore-incomplete"]
PROFILE += ["--nolock"]
USAGE = """\
overparam [TARGET ...] --cores N [SNAKEMAKE'S FLAGS]
       overparam check CLAIM [SNAKEMAKE'S FLAGS]
       overparam verify [--seed N] [--minutes M] [--data-dir FOLDER]
       overparam new NAME
       overparam tune FILE --target NAME --batch-size B --steps T"""


def main() -> None:
    """Handles our own commands, --help, --version and --list, and otherwise becomes Snakemake."""
    refuse_windows()
    try:
        {"new": new, "tune": tune, "verify": verify}.get("".join(sys.argv[1:2]), build)(
            sys.argv[1:]
        )
    except (UserError, OSError) as error:
        sys.exit(f"overparam: {error}")


def build(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="overparam",
        usage=USAGE,
        description="Builds the exhibits into results/ and figures/, in the current folder.",
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"overparam {__version__}")
    parser.add_argument("--list", action="store_true", help="list the exhibits with their cost")
    parser.add_argument("--config", "-C", nargs="*", default=[], help=argparse.SUPPRESS)
    given, others = parser.parse_known_args(arguments)
    if wrong := [entry for entry in given.config if not re.match(r"[\w-]+=", entry)]:
        raise UserError(
            f"--config takes KEY=VALUE (got {wrong[0]!r}). Put targets before it, "
            "and write a setting inside a block as 'cubic_cnn={width: 40}'."
        )
    check_command_line(arguments)
    if given.list:
        print(listing(given.config, snakemake_flags(arguments).configfile))
        return
    for target in takewhile(lambda word: not word.startswith("-"), others):
        refuse_misspelt(target)
    if "check" in others and (name := claim_among(others, given.config)):
        may_be_users = any(word.startswith(("--configfile", "studies=")) for word in arguments)
        for_claim = checking(name, may_be_users, arguments)
        config = [*for_claim, *given.config]  # The last of a key counts.
        flags = [word for word in others if word not in ("check", name)]
        arguments = ["check", "--cores", "all", *flags, "--config", *config]
    snakemake = [sys.executable, "-P", "-m", "snakemake", *PROFILE]
    snakemake += ["--snakefile", str(ROOT / "Snakefile")]
    os.execv(sys.executable, [*snakemake, *arguments])  # One process, so signals reach it.


def new(arguments: list[str]) -> None:
    from overparam.lab.new import write_study
    from overparam.pipeline.user_studies import study_name

    parser = argparse.ArgumentParser(
        prog="overparam new",
        description="Writes NAME.py and NAME.yaml: a study of your own, ready to run and to edit.",
    )
    parser.add_argument("name", metavar="NAME")
    code, settings = write_study(study_name(parser.parse_args(arguments[1:]).name))
    print(f"Wrote {code} and {settings}. Build it with:")
    print(f"  overparam --cores 2 --configfile {settings}")


def verify(arguments: list[str]) -> None:
    from overparam.pipeline.verify import verify  # pandas is slow to import.

    verify(arguments)


def claim_among(words: list[str], config: list[str]) -> str | None:
    """The claim that the words after `check` name, before, between or after Snakemake's flags."""
    from overparam.pipeline.ledger import CLAIMS

    after, ids = words[words.index("check") + 1 :], {claim.id.lower() for claim in CLAIMS}
    if after and not after[0].startswith("-"):
        return after[0]
    if known := [word for word in after if word.lower() in ids]:
        return known[0]
    if any(entry.startswith("claim=") for entry in config):
        return None
    # What is left may be a misspelt claim. A count, a file or a KEY=VALUE belongs to a flag.
    left = [w for w in after if not re.fullmatch(r"-.*|\d+|all|.*=.*", w) and not Path(w).exists()]
    if not left and not any(word.startswith("--configfile") for word in words):
        raise UserError("check needs a claim, as in: overparam check 6.2-tests-adam")
    return left[-1] if left else None


def refuse_misspelt(target: str) -> None:
    """Claims' ids have dots, so an exhibit is often typed with one."""
    if re.fullmatch(r"(fig|table)_?\d\.\d", target):
        meant = re.sub(r"_?(\d)\.", r"_\1_", target)
        raise UserError(f"There is no exhibit {target}. Did you mean {meant}? See --list.")


def checking(name: str, may_be_users: bool = False, arguments: Sequence[str] = ()) -> list[str]:
    """The settings that name a claim, and leave out the parts of its exhibit that it is not about.

    Where that would save no training, they leave out nothing, so that a whole exhibit stays whole.
    """
    from overparam.pipeline.catalog import EXHIBITS
    from overparam.pipeline.commands import narrowed, pairs
    from overparam.pipeline.ledger import CLAIMS, find_claim

    if may_be_users and name.lower() not in {claim.id.lower() for claim in CLAIMS}:
        return pairs({"claim": name})  # The workflow looks for it, once it has read the settings.
    claim = find_claim(name)
    only = [value for key, value in claim.where.items() if key == EXHIBITS[claim.exhibit].part]
    narrowing = pairs(narrowed(claim.exhibit, only))
    if narrowing and is_stored(claim.exhibit, arguments):
        narrowing = []
    return [f"claim={claim.id}", *narrowing]


def is_stored(exhibit: str, arguments: Sequence[str]) -> bool:
    """Whether all the runs that Snakemake's `arguments` give the exhibit are stored."""
    from overparam.pipeline.plan import Plan

    given = snakemake_flags(arguments)
    try:
        user = users_settings(given.config, given.configfile)
        with chdir(given.directory):
            return all(run.path.exists() for run in Plan(user, [exhibit]).runs[exhibit])
    except (UserError, OSError):  # The workflow reports it, if it concerns the claim's own part.
        return False


def listing(config: Sequence[str] = (), files: Sequence[Path] = ()) -> str:
    """The exhibits, with their estimated time at each scale under --config and --configfile."""
    from overparam.pipeline.listing import exhibits_and_costs

    return exhibits_and_costs(users_settings(config, files))


def users_settings(config: Sequence[str], files: Sequence[Path]) -> dict[str, Any]:
    """The values of --config and --configfile, merged as Snakemake merges them."""
    from snakemake.api import ConfigSettings
    from snakemake.cli import parse_config
    from snakemake.exceptions import WorkflowError

    try:
        user = ConfigSettings(config=parse_config(config), configfiles=files).overwrite_config
    except (WorkflowError, ValueError) as error:
        raise UserError(str(error)) from None
    return dict(user)
