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
from overparam.reporting.reference import PROCESSES, plan_of_the_record
from overparam.store import machine
from overparam.store.locations import RECORD

MOST_MINUTES = 24 * 60


def verify(arguments: Sequence[str]) -> None:
    """Prints one paragraph to paste, and exits with an error that names each mismatch."""
    given = _parser().parse_args(arguments[1:])
    if not 0 <= given.minutes <= MOST_MINUTES:
        raise UserError(f"--minutes must be from 0 to {MOST_MINUTES} (got {given.minutes:g}).")
    if given.data_dir and not given.data_dir.expanduser().is_dir():
        raise UserError(f"--data-dir: there is no folder {given.data_dir}")
    folder, names = RECORD, list(dict.fromkeys(given.only or RECORDED))
    print(f"Auditing {folder}", file=sys.stderr)
    files = audit.files(folder)
    findings = {"files": files}
    sample, computed = replay.Sample(), dict.fromkeys(names, 0)
    if readable := [name for name in names if audit.is_readable(folder, name)]:
        plan = plan_of_the_record(folder)
        findings["keys"] = audit.runs(plan, folder, readable)
        findings["verdicts"] = audit.verdicts(folder, readable)
        with (
            tempfile.TemporaryDirectory() as scratch,
            ProcessPoolExecutor(
                PROCESSES, get_context("spawn"), replay.prepare, (scratch,)
            ) as pool,
        ):
            print("Drawing the figures and tables again", file=sys.stderr)
            reports, documents = pool.submit(audit.reports, folder), pool.submit(audit.documents)
            drawn = [*readable, *([] if given.only else ["robustness"])]
            findings["drawings"] = audit.together(pool.map(partial(audit.drawing, folder), drawn))
            findings |= {"reports": reports.result(), "documents": documents.result()}
            print(f"Computing recorded runs for {given.minutes:g} min", file=sys.stderr)
            data_dir = given.data_dir and given.data_dir.expanduser().resolve()
            planned = (run for name in readable for run in plan.runs[name])
            sample = replay.choose(planned, given.seed, 60 * given.minutes, data_dir)
            again = partial(replay.again, data_dir, time.time() + 60 * given.minutes)
            starts = pool.map(partial(again, start=True), sample.starts)
            runs = list(pool.map(again, sample.whole))
            findings |= {"starts": audit.together(starts), "runs": audit.together(runs)}
        done = {run.key for run, found in zip(sample.whole, runs, strict=True) if found.checked}
        computed = {name: len(done & {run.key for run in plan.runs[name]}) for name in names}
    mismatches = [told for finding in findings.values() for told in finding.mismatches]
    mismatches += [f"{name}.parquet cannot be read." for name in names if name not in readable]
    count = findings["runs"].checked if readable else 0
    first = conclusion(computed, count, sample, len(mismatches), asked=bool(given.only))
    print(textwrap.fill(f"{first} {_method(given, findings, sample)}", 100))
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


def conclusion(
    computed: dict[str, int], count: int, sample: replay.Sample, mismatches: int, *, asked: bool
) -> str:
    """The first sentence. `computed` has each exhibit's number of runs that were computed again."""
    record = f"The record of {', '.join(computed)}" if asked else "The record"
    if mismatches:
        return f"The record does not hold, with {mismatches} mismatch{'es' * (mismatches > 1)}."
    if not count:
        return f"{record} is consistent, but none of its runs was computed again."
    told = (
        f"{record} is consistent, and {count:,} of its {sample.recorded:,} runs were computed "
        "again and came out the same"
    )
    if asked and len(computed) > 1:
        each = (f"{number or 'none'} of {name}" for name, number in computed.items())
        return f"{told}: {', '.join(each)}."
    none = [name for name, number in computed.items() if not number]
    return f"{told}, but none of {', '.join(none)}." if none else f"{told}."


def _method(given: argparse.Namespace, findings: dict[str, Finding], sample: replay.Sample) -> str:
    count = {name: finding.checked for name, finding in findings.items()}
    origin = machine.origin()
    commit = f" at commit {origin['package_commit']}" if origin["package_commit"] else ""
    sentences = [
        f"It was audited on {origin['computed_on']} with overparam {__version__}{commit}, on "
        f"{machine.processor()}.",
    ]
    if "runs" not in count:
        return " ".join(sentences)
    relative, of_largest = replay.TOLERANCE
    texts = "the page's text and the README's" if count["documents"] else "the page's text"
    sentences.append(
        f"The audit set the checksums of {count['files']} files and the keys of {count['keys']:,} "
        "runs against today's code. From those runs it made the exhibits' rows, the verdicts "
        f"({count['verdicts']}), the figures and tables ({count['drawings']}), and {texts}."
    )
    if count["runs"]:
        sentences.append(
            f"It drew the runs to compute with seed {given.seed}, ran them at their full size, and "
            f"compared each number to within {relative:.1%} of itself plus {of_largest:.1%} of its "
            "column's largest."
        )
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
