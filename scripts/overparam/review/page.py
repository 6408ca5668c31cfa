"""The reviewer's page."""

import base64
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import pandas as pd

from overparam.catalog.exhibits import EXHIBITS
from overparam.caveats import caveats
from overparam.durations import duration
from overparam.locations import REFERENCE, ROOT
from overparam.pipeline.atomic import write_text
from overparam.pipeline.store import read_frame
from overparam.plots.render import draw
from overparam.plots.tables import plain
from overparam.review.claims import VERDICTS
from overparam.review.comparison import compare
from overparam.review.verdicts import ours

if TYPE_CHECKING:
    from overparam.pipeline.commands import Commands

SIGNS = dict(zip(VERDICTS, "✓✗?–", strict=True))


def write_page(
    results: Path, figures: Path, commands: Mapping[str, "Commands"], *, recorded: bool = False
) -> None:
    """Writes index.html into `figures`, for the exhibits that `commands` names."""
    claims = read_frame(results / "claims.parquet")
    sections = [
        _section(name, results, figures, recorded)
        | {"command": own.rerun, "claims": claims[claims["exhibit"] == name].to_dict("records")}
        for name, own in commands.items()
    ]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    html = environment.get_template("page.html").render(
        folder=figures.name,
        recorded=recorded,
        sections=sections,
        counts={verdict: (claims["verdict"] == verdict).sum() for verdict in VERDICTS},
        reduced=((claims["reduced"] != "") & (claims["verdict"] != VERDICTS[-1])).sum(),
        signs=SIGNS,
        ours=ours,
        plain=plain,
    )
    write_text(figures / "index.html", html)


def _section(name: str, results: Path, figures: Path, recorded: bool) -> dict[str, Any]:
    frame = read_frame(parquet := results / f"{name}.parquet")
    runs, is_table = frame.drop_duplicates("run_key"), name.startswith("table")
    choices = (tuple(choice) for text in frame["choices"].unique() for choice in json.loads(text))
    reference = ROOT / REFERENCE / parquet.name
    has_reference = not recorded and reference.exists()
    return {
        "name": name,
        "title": EXHIBITS[name].title,
        "table": draw(name, frame) if is_table else None,
        "picture": None
        if is_table
        else base64.b64encode((figures / f"{name}.png").read_bytes()).decode(),
        "download": f"{name}.{EXHIBITS[name].suffixes[1]}",
        "caveats": caveats(frame),
        "choices": list(dict.fromkeys(choices)),
        "costs": [_cost(part) for _, part in runs.groupby(["scale", "hardware"])],
        "parquet": parquet.name if recorded else f"../../{parquet.as_posix()}",
        "comparisons": compare(name, frame, read_frame(reference)) if has_reference else [],
    }


def _cost(runs: pd.DataFrame) -> str:
    first = runs.iloc[0]
    wall, cpu = (duration(runs[f"{kind}_seconds"].sum()) for kind in ("wall", "cpu"))
    count = f"{len(runs)} run{'s' * (len(runs) > 1)}"
    return (
        f"{wall} ({cpu} of CPU time) for {count} at scale {first['scale']}, on {first['hardware']}"
    )
