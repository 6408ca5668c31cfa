"""`overparam verify`: audits the recorded results, with no network and without writing to them."""

import argparse
import sys
import tempfile
import textwrap
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from overparam import __version__
from overparam.errors import UserError
from overparam.planning.catalog import RECORDED
from overparam.reporting import audit, replay
from overparam.reporting.audit import Finding
from overparam.store import machine
from overparam.store.locations import REFERENCE, ROOT

PROCESSES = 2
MOST_MINUTES = 24 * 60


def verify(arguments: Sequence[str]) -> None:
    """Prints one paragraph to paste, and exits with an error that names each mismatch."""
    given = _parser().parse_args(arguments[1:])
    if not 0 <= given.minutes <= MOST_MINUTES:
        raise UserError(f"--minutes must be from 0 to {MOST_MINUTES} (got {given.minutes:g}).")
    if given.data_dir and not given.data_dir.expanduser().is_dir():
        raise UserError(f"--data-dir: there is no folder {given.data_dir}")
    folder, names = ROOT / REFERENCE, list(dict.fromkeys(given.only or RECORDED))
    print(f"Auditing {folder}", file=sys.stderr)
    files = audit.files(folder)
    findings = {"files": files}
    sample = replay.Sample()
    if readable := [name for name in names if audit.is_readable(folder, name)]:
        findings["keys"] = audit.keys(folder, readable)
        findings["verdicts"] = audit.verdicts(folder, readable)
        with (
            tempfile.TemporaryDirectory() as scratch,
            ProcessPoolExecutor(
                PROCESSES, get_context("spawn"), replay.prepare, (scratch,)
            ) as pool,
        ):
            print("Drawing the figures and tables again", file=sys.stderr)
            reports = pool.submit(audit.reports, folder)
            drawn = [*readable, *([] if given.only else ["robustness"])]
            findings["drawings"] = audit.together(pool.map(partial(audit.drawing, folder), drawn))
            findings["reports"] = reports.result()
            print(f"Computing recorded runs for {given.minutes:g} min", file=sys.stderr)
            data_dir = given.data_dir and given.data_dir.expanduser().resolve()
            sample = replay.choose(folder, readable, given.seed, 60 * given.minutes, data_dir)
            again = partial(replay.again, data_dir, time.time() + 60 * given.minutes)
            starts, runs = pool.map(again, sample.starts), pool.map(again, sample.whole)
            findings |= {"starts": audit.together(starts), "runs": audit.together(runs)}
    mismatches = [told for finding in findings.values() for told in finding.mismatches]
    mismatches += [f"{name}.parquet cannot be read." for name in names if name not in readable]
    print(textwrap.fill(_paragraph(given, findings, sample, len(mismatches)), 100))
    if mismatches:
        sys.exit("\n".join(["overparam: these do not match:", *(f"  {m}" for m in mismatches)]))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="overparam verify",
        description="Audits the recorded results, and computes a sample again.",
    )
    parser.add_argument("--seed", type=int, default=0, help="picks the sample; default: 0")
    parser.add_argument("--minutes", type=float, default=2, help="for the sample; default: 2")
    parser.add_argument("--data-dir", type=Path, help="a folder that has MNIST or CIFAR-10")
    parser.add_argument(
        "--only", nargs="+", choices=RECORDED, metavar="EXHIBIT", help="default: all exhibits"
    )
    return parser


def _paragraph(
    given: argparse.Namespace, findings: dict[str, Finding], sample: replay.Sample, mismatches: int
) -> str:
    count = {name: finding.checked for name, finding in findings.items()}
    origin = machine.origin()
    commit = f" at commit {origin['package_commit']}" if origin["package_commit"] else ""
    part = f" of {', '.join(given.only)}" if given.only else ""
    outcome = f"does not hold, with {mismatches} mismatch{'es' * (mismatches > 1)}"
    sentences = [
        f"The record{part} {outcome if mismatches else 'holds'}.",
        f"It was audited on {origin['computed_on']} with overparam {__version__}{commit}, on "
        f"{machine.processor()}.",
    ]
    if "runs" not in count:
        return " ".join(sentences)
    relative, of_largest = replay.TOLERANCE
    sentences += [
        f"The audit set the checksums of {count['files']} files and the keys of {count['keys']:,} "
        f"runs against today's code, and made {count['verdicts']} verdicts, "
        f"{count['drawings']} figures and tables and the page's text again from the recorded "
        "numbers.",
        f"It computed {count['runs']} of the {sample.recorded:,} recorded runs again at their full "
        f"size ({count['runs'] / sample.recorded:.0%}, drawn with seed {given.seed}), and compared "
        f"each number to within {relative:.1%} of itself plus {of_largest:.1%} of its column's "
        "largest."
        if count["runs"]
        else f"It computed none of the {sample.recorded:,} recorded runs again.",
    ]
    if count["starts"]:
        sentences.append(
            f"It also repeated the first {replay.FIRST_STEPS} steps of {count['starts']} long "
            f"runs, to within {replay.AT_THE_START[0]:.2%} of their loss."
        )
    skipped = [f"{number} {why}" for why, number in sample.left_out.items()]
    if unreached := len(sample.whole) - count["runs"]:
        skipped.append(f"{unreached} for which the time ran out")
    if skipped:
        sentences.append(f"Of the runs, it did not compute {'; '.join(skipped)}.")
    unchecked = dict.fromkeys(told for each in findings.values() for told in each.unchecked)
    return " ".join([*sentences, *unchecked])
