"""From a folder of exhibits to its verdicts and its page."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from overparam.drawing.caveats import keys_in
from overparam.drawing.style import look, using
from overparam.jobs.gather import read_exhibit
from overparam.planning.catalog import EXHIBITS, SWEEPS, chapter
from overparam.planning.commands import command, commands
from overparam.planning.ledger import claims_with
from overparam.planning.plan import Plan
from overparam.reporting.headlines import headlines
from overparam.review.agreement import agreement, runs_of
from overparam.review.claims import Claim
from overparam.review.comparison import beside_recorded, with_choices
from overparam.review.macros import macros
from overparam.review.summary import provenance, review
from overparam.review.verdicts import COLUMNS, judge, selected
from overparam.store.atomic import write_text
from overparam.store.code import code_digest
from overparam.store.frames import read_frame, write_frame
from overparam.store.locations import REFERENCE, ROOT

Plans = Mapping[str, Plan]  # For each exhibit, the plan that made it.


def verdicts(
    results: Path, plans: Plans, robustness: Path, *, recorded: bool = False
) -> pd.DataFrame:
    """One row per claim of those exhibits, beside the recorded verdict and the other choices'."""
    rows = []
    for name, plan in plans.items():
        frame = read_exhibit(results / f"{name}.parquet")
        for claim in (claim for claim in claims_with(plan.studies) if claim.exhibit == name):
            rows.append(judged(claim, frame, plan))
    return compared(rows, robustness, recorded=recorded)


def judged(claim: Claim, frame: pd.DataFrame, plan: Plan) -> dict[str, Any]:
    """A claim's row. Its `code` has the digests of its runs' code and of that which judges them."""
    rows = selected(frame, claim.where, by_user=claim.by_user)
    keys = keys_in(rows)
    codes = {run.code for run in plan.runs.get(claim.exhibit, ()) if run.key in keys}
    judging = filter(None, ["overparam.planning.ledger:CLAIMS", EXHIBITS[claim.exhibit].summary])
    return judge(claim, frame, commands(plan, claim.exhibit, claim)) | {
        "code": "+".join([*sorted(codes), code_digest(*judging)]),
        "from_record": bool(rows["from_record"].any()),
    }


def compared(
    rows: list[dict[str, Any]], robustness: Path, *, recorded: bool = False
) -> pd.DataFrame:
    """The claims' rows, beside the recorded verdicts and those under other choices."""
    claims = pd.DataFrame(rows, columns=[*COLUMNS, "code", "from_record"])
    claims = claims.astype(dict.fromkeys(("counted", "by_user", "key_result", "from_record"), bool))
    tries = read_frame(robustness) if robustness.exists() else None
    from_the_record = recorded or robustness.parent.name == REFERENCE.name
    claims = with_choices(claims, tries, "recorded" if from_the_record else "this run")
    return beside_recorded(claims, claims if recorded else _recorded_claims(claims))


def write_verdicts(
    claims: pd.DataFrame, exhibits: list[Path], paths: list[Path], origin: str, *, recorded: bool
) -> None:
    """Writes the parquet, the summary for a review, and the LaTeX macros."""
    write_frame(claims, paths[0])
    write_summaries(claims, exhibits, paths, origin, recorded=recorded)


def write_summaries(
    claims: pd.DataFrame, exhibits: list[Path], paths: list[Path], origin: str, *, recorded: bool
) -> None:
    """As `write_verdicts`, where the parquet is written already."""
    parquet, summary, latex = paths
    frames = list(map(read_exhibit, exhibits))
    sums = {path.name: sha256(path.read_bytes()).hexdigest() for path in (*exhibits, parquet)}
    text = review(claims, origin, None if recorded else agreement(claims, frames))
    write_text(summary, text + provenance(runs_of(frames), sums))
    write_text(latex, macros(claims))


def present(
    results: Path, figures: Path, plans: Plans, *, curve: bool, recorded: bool = False
) -> None:
    """Writes the page. With `curve`, the figure of the test of robustness is its last section."""
    from overparam.review.page import Section, write_page

    sections = []
    for name in [*plans, "robustness"] if curve else plans:
        exhibit, path = (EXHIBITS | SWEEPS)[name], results / f"{name}.parquet"
        frame = read_exhibit(path)
        if name in plans:
            rerun = commands(plans[name], name).rerun
        else:
            rerun = command(name, {"data": "full"} if recorded else next(iter(plans.values())).user)
        table = None
        if exhibit.is_table:
            with using(look(plans[name].settings.style)):
                table = resolve_name(plans[name].plot(name))(frame)
        place = path.name if recorded else path.as_posix()
        sections.append(Section(name, exhibit.title, chapter(name), frame, table, place, rerun))
    claims = read_frame(results / "claims.parquet")
    found = headlines(claims if recorded else _recorded_claims(claims))
    frames = (section.frame for section in sections if section.name in plans)
    agreed = None if recorded else agreement(claims, frames)
    write_page(claims, sections, figures, headlines=found, agreement=agreed, recorded=recorded)


def _recorded_claims(like: pd.DataFrame) -> pd.DataFrame:
    """The project's recorded verdicts; if there are none, no rows with the columns of `like`."""
    path = ROOT / REFERENCE / "claims.parquet"
    return read_frame(path) if path.exists() else like[:0]
