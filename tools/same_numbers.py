"""`make same-numbers`: lets stored runs outlive a refactor, and nothing else.

For each experiment whose code has a new digest, this runs the samples twice: with today's code, and
with that of the last commit whose digest is known. If the numbers agree, and the samples executed
every branch of each definition that changed, the new digest joins the table of equivalent digests.
"""

import argparse
import csv
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from overparam.store.locations import ROOT
from overparam.store.rounding import differences
from overparam.store.runs import SAME_NUMBERS, Run
from tools.samples import (
    all_samples,
    store_samples,
    stored_samples,
    tiny_runs,
    unreachable,
)
from tools.versions import History, Version, changed

ON_ONE_PROCESSOR = (1e-4, 1e-6)  # A share of each value, plus a share of its column's largest.
ADVICE = """
If the numbers are meant to change, run `make same-numbers ARGS=EXPERIMENT`: its runs get new keys.
If code was not executed, add samples that reach it to tests/samples/, for any experiment that is
compared. Only where no run on a CPU can, add the name in brackets, with the reason, to
tests/samples/unreachable.yaml."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="make same-numbers", description=__doc__)
    add = parser.add_argument
    add("renewed", nargs="*", metavar="EXPERIMENT", help="new, or meant to give other numbers")
    add("--only", nargs="+", default=[], metavar="EXPERIMENT", help="leave the others alone")
    add("--since", metavar="COMMIT", help="only report, and compare with this commit")
    add("--missed", action="store_true", help="only list all the code that no sample executes")
    given = parser.parse_args()
    runs, today = tiny_runs(), Version("today", ROOT)
    if unknown := {*given.renewed, *given.only} - set(runs):
        parser.error(f"{unknown.pop()} is none of {', '.join(runs)}")
    if given.renewed:
        _write_table({row for row in today.equivalents() if row[0] not in given.renewed})
        for name in given.renewed:
            store_samples(runs[name])
        return
    runs = {name: runs[name] for name in given.only or runs}
    if given.missed:
        print(*_never_executed(runs, today), sep="\n")
        return
    with tempfile.TemporaryDirectory() as folder:
        history, faults = History(Path(folder)), dict[str, list[str]]()
        earlier: dict[Version, dict[str, list[Run]]] = {}
        for name, its_runs in runs.items():
            if not (anchors := _anchors(its_runs[0])):
                faults[name] = ["It has no stored samples."]
            elif given.since:
                earlier.setdefault(history.at(given.since), {})[name] = its_runs
            elif any(run.code != earliest for run, earliest in anchors):
                if version := _last_known(history, anchors):
                    earlier.setdefault(version, {})[name] = its_runs
                else:
                    faults[name] = ["No commit has code that is known to give its stored samples."]
        for version, group in earlier.items():
            faults |= _compare(group, version, today)
    for name, found in faults.items():
        print(f"{name}: {'REFUSED' if found else 'the same numbers'}", *found, sep="\n  ")
        if not found and not given.since:
            rows = {(name, run.own_code, first) for run, first in _anchors(runs[name][0])}
            _write_table(today.equivalents() | {row for row in rows if row[1] != row[2]})
    if any(faults.values()):
        sys.exit(ADVICE)


def _anchors(like: Run) -> list[tuple[Run, str]]:
    """The experiment's stored samples, each with the digest of the earliest code."""
    return [(run, stored["code_digest"].iloc[0]) for run, stored in stored_samples(like)]


def _last_known(history: History, anchors: list[tuple[Run, str]]) -> Version | None:
    for version in history:
        if not version.references_of(anchors[0][0]):
            return None
        rows = {
            (run.experiment.name, version.code.digest(*version.references_of(run)), earliest)
            for run, earliest in anchors
        }
        if {row for row in rows if row[1] != row[2]} <= version.equivalents():
            return version
    return None


def _compare(runs: dict[str, list[Run]], earlier: Version, today: Version) -> dict[str, list[str]]:
    """What speaks against each experiment's giving the same numbers in the two versions."""
    calls = [
        (its_runs[0], sample) for its_runs in runs.values() for sample in all_samples(its_runs)
    ]
    print(f"Comparing {len(calls)} samples with commit {earlier.name}", file=sys.stderr)
    faults: dict[str, list[str]] = {name: [] for name in runs}
    compared = set()
    for (run, sample), old, new in zip(
        calls, earlier.results(calls), today.results(calls), strict=True
    ):
        found = faults[name := run.experiment.name]
        if isinstance(new, str):
            found.append(f"{new}, for {sample}")
        elif isinstance(old, str):  # No stored run can have these settings.
            print(f"{name}: new since {earlier.name} ({old[:200]}): {sample}", file=sys.stderr)
        elif columns := differences(old, new, ON_ONE_PROCESSOR):
            found.append(f"Other numbers in {', '.join(columns)}, for {sample}")
        elif sample.settings is not None:
            compared.add(name)
    for name, (run, *_) in runs.items():
        if not faults[name] and name not in compared:
            faults[name].append(f"The code of {earlier.name} runs none of its samples.")
        for version, other in ((today, earlier), (earlier, today)):  # What was removed counts too.
            faults[name] += [
                f"No sample executes, in the code of {version.name}, {what}  [{label}]"
                for label, what in version.unexecuted(changed(version, other, run))
                if label not in unreachable()
            ]
    return faults


def _never_executed(runs: dict[str, list[Run]], today: Version) -> Iterator[str]:
    calls = [
        (its_runs[0], sample) for its_runs in runs.values() for sample in all_samples(its_runs)
    ]
    for (run, sample), result in zip(calls, today.results(calls), strict=True):
        if isinstance(result, str):
            yield f"{run.experiment.name}: {result}, for {sample}"
    for name, (run, *_) in runs.items():
        for label, what in today.unexecuted(today.code.reached(*run.references)):
            if label not in unreachable():
                yield f"{name}: {what}  [{label}]"


def _write_table(rows: set[tuple[str, ...]]) -> None:
    with SAME_NUMBERS.open("w", encoding="utf-8", newline="") as stream:
        table = [("experiment", "code", "earliest"), *sorted(rows)]
        csv.writer(stream, lineterminator="\n").writerows(table)


if __name__ == "__main__":
    main()
