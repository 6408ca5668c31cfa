"""The reviewer's page."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import pandas as pd
from PIL import Image

from overparam.drawing.caveats import caveats
from overparam.drawing.tables import Table, plain
from overparam.review import wording
from overparam.review.claims import NOT_TESTED, VERDICTS
from overparam.review.durations import duration
from overparam.store.atomic import write_text

SIGNS = dict(zip(VERDICTS, "✓✗?–", strict=True))


class Section(NamedTuple):
    """One exhibit: its rows, its table if it is one, its files, and the command that reruns it."""

    name: str
    title: str
    chapter: str
    frame: pd.DataFrame
    table: Table | None
    parquet: str
    command: str


def write_page(
    claims: pd.DataFrame, sections: Sequence[Section], figures: Path, *, recorded: bool = False
) -> None:
    """Writes index.html into `figures`, which holds the sections' pictures."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    rows, papers = claims.to_dict("records"), wording.of_papers(claims)
    html = environment.get_template("page.html").render(
        folder=figures.name,
        recorded=recorded,
        sections=[
            _shown(section, figures) | {"claims": [c for c in rows if c["exhibit"] == section.name]}
            for section in sections
        ],
        chapters=sorted(
            {section.chapter for section in sections if section.name in set(claims["exhibit"])}
        ),
        counts={verdict: (papers["verdict"] == verdict).sum() for verdict in VERDICTS},
        user_tally=wording.tally(users) if len(users := wording.of_user(claims)) else "",
        reduced=((claims["reduced"] != "") & (claims["verdict"] != NOT_TESTED)).sum(),
        differing=[claim for claim in rows if wording.differs(claim)],
        signs=SIGNS,
        wording=wording,
        plain=plain,
    )
    write_text(figures / "index.html", html)


def _shown(section: Section, figures: Path) -> dict[str, Any]:
    frame, found = section.frame, section._asdict()
    if section.table:
        found |= {"note": section.table.note, "download": f"{section.name}.tex"}
    else:
        with Image.open(path := figures / f"{section.name}.png") as picture:
            found |= {"note": picture.info["Description"], "download": f"{section.name}.pdf"}
        found["picture"] = base64.b64encode(path.read_bytes()).decode()
    runs = frame.drop_duplicates("run_key")
    choices = (tuple(choice) for text in frame["choices"].unique() for choice in json.loads(text))
    return found | {
        "caveats": caveats(frame),
        "choices": list(dict.fromkeys(choices)),
        "costs": [_cost(part) for (_, on), part in runs.groupby(["scale", "hardware"]) if on],
    }


def _cost(runs: pd.DataFrame) -> str:
    first = runs.iloc[0]
    wall, cpu = (duration(runs[column].sum()) for column in ("wall_seconds", "cpu_seconds"))
    count = f"{len(runs)} run{'s' * (len(runs) > 1)}"
    return (
        f"{wall} ({cpu} of CPU time) for {count} at scale {first['scale']}, on {first['hardware']}"
    )
