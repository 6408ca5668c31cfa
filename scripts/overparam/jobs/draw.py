"""From an exhibit's parquet to its figure or table."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

from overparam.drawing.export import write_figure, write_table
from overparam.drawing.style import Look
from overparam.jobs.gather import read_exhibit
from overparam.planning.catalog import EXHIBITS, SWEEPS
from overparam.planning.drawing_files import MORE_ENDING, TABLE_ENDINGS, table_function


def render(
    parquet: Path, paths: Sequence[Path], look: Look, function: str = "", *, recorded: bool = False
) -> None:
    """Draws the exhibit that the parquet is named for, by its own function unless one is given."""
    exhibit, frame = (EXHIBITS | SWEEPS)[parquet.stem], read_exhibit(parquet)
    exhibit = replace(exhibit, draw=function or exhibit.draw)
    table_paths = [path for path in paths if path.name.partition(".")[2] in TABLE_ENDINGS]
    if table_paths and (table := table_function(exhibit)):
        write_table(resolve_name(table), frame, table_paths, look, recorded=recorded)
    more_paths = [path for path in paths if path.name.endswith(MORE_ENDING)]
    if more_paths and exhibit.more:
        write_figure(
            resolve_name(exhibit.more), frame, more_paths, look, title="", recorded=recorded
        )
    if figure_paths := [path for path in paths if path not in (*table_paths, *more_paths)]:
        title = exhibit.title.rpartition(": ")[2]
        title = (
            title[:1].upper() + title[1:] if title[:1].isascii() else title
        )  # Greek stays small.
        draw = resolve_name(exhibit.draw)
        write_figure(draw, frame, figure_paths, look, title=title, recorded=recorded)
