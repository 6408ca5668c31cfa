"""From an exhibit's parquet to its figure or table."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from overparam.drawing.export import write_figure, write_table
from overparam.drawing.style import Look
from overparam.pipeline.catalog import EXHIBITS, SURVEYS
from overparam.pipeline.gather import read_exhibit


def render(parquet: Path, paths: Sequence[Path], look: Look, *, recorded: bool = False) -> None:
    """Draws the exhibit that the parquet is named for."""
    exhibit, frame = (EXHIBITS | SURVEYS)[parquet.stem], read_exhibit(parquet)
    draw = resolve_name(exhibit.draw)
    if exhibit.is_table:
        write_table(draw, frame, paths, look, recorded=recorded)
    else:
        title = exhibit.title.rpartition(": ")[2]
        write_figure(
            draw, frame, paths, look, title=title[0].upper() + title[1:], recorded=recorded
        )
