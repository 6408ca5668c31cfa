"""The reviewer's page."""

import base64
import json
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import jinja2
import pandas as pd

from overparam.drawing.caveats import caveats
from overparam.drawing.tables import plain
from overparam.review.claims import VERDICTS
from overparam.review.commands import Commands
from overparam.review.comparison import compare
from overparam.review.durations import duration
from overparam.review.verdicts import ours
from overparam.store.atomic import write_text
from overparam.store.frames import read_frame
from overparam.store.locations import REFERENCE, ROOT

SIGNS = dict(zip(VERDICTS, "✓✗?–", strict=True))


def write_page(
    exhibits: Mapping[str, Any],
    results: Path,
    figures: Path,
    commands: Mapping[str, Commands],
    *,
    recorded: bool = False,
) -> None:
    """Writes index.html into `figures`, for the exhibits that `commands` names."""
    claims = read_frame(results / "claims.parquet")
    sections = [
        _section(exhibits[name], results, figures, recorded)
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


def _section(exhibit: Any, results: Path, figures: Path, recorded: bool) -> dict[str, Any]:
    name = exhibit.name
    frame = read_frame(parquet := results / f"{name}.parquet")
    runs, is_table = frame.drop_duplicates("run_key"), name.startswith("table")
    choices = (tuple(choice) for text in frame["choices"].unique() for choice in json.loads(text))
    reference = ROOT / REFERENCE / parquet.name
    has_reference = not recorded and reference.exists()
    return {
        "name": name,
        "title": exhibit.title,
        "table": resolve_name(exhibit.draw)(frame) if is_table else None,
        "picture": None
        if is_table
        else base64.b64encode((figures / f"{name}.png").read_bytes()).decode(),
        "download": f"{name}.{exhibit.suffixes[1]}",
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
