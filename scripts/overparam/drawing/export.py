"""An exhibit's parquet to its files, with every caveat on its face."""

import textwrap
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd

from overparam.drawing.caveats import caveats
from overparam.drawing.tables import latex, markdown
from overparam.store.atomic import replacing, write_text
from overparam.store.frames import read_frame

NOTE_COLUMNS = 140
NOTE_LINE_INCHES = 0.125
UNDATED = {"pdf": {"CreationDate": None}, "png": {}}


def render(draw: str, parquet: Path, folder: Path, *, recorded: bool = False) -> None:
    """Writes what the function named `draw` gives: a table's .md and .tex, or .pdf and .png."""
    exhibit, frame = parquet.stem, read_frame(parquet)
    if exhibit.startswith("table"):
        content = resolve_name(draw)(frame)  # A table sees the diverged runs, to mark their cells.
        content = content._replace(note=" ".join([content.note, *_remarks(frame, recorded)]))
        write_text(folder / f"{exhibit}.md", markdown(content))
        write_text(folder / f"{exhibit}.tex", latex(content))
    else:
        _save_figure(draw, exhibit, frame, _remarks(frame, recorded), folder)


def _remarks(frame: pd.DataFrame, recorded: bool) -> list[str]:
    scales = " and ".join(sorted(frame["scale"].unique(), reverse=True))
    return [f"{'Recorded result, scale' if recorded else 'Scale'} {scales}.", *caveats(frame)]


def _save_figure(
    draw: str, exhibit: str, frame: pd.DataFrame, remarks: list[str], folder: Path
) -> None:
    import matplotlib.style  # Tables do without matplotlib's import time.

    from overparam.drawing import theme

    with matplotlib.style.context(theme.RC, after_reset=True):
        if (sound := frame[~frame["diverged"]]).empty:
            figure, note = theme.panels(1, 1, height=0.6)[0], "There is nothing to draw."
            figure.axes[0].set_axis_off()
        else:
            figure, note = resolve_name(draw)(sound)
        lines = [
            *textwrap.wrap(note, NOTE_COLUMNS),
            *textwrap.wrap(" ".join(remarks), NOTE_COLUMNS),
        ]
        below = NOTE_LINE_INCHES * len(lines) + 0.08
        figure.set_figheight(height := figure.get_figheight() + below)
        figure.set_layout_engine("constrained", rect=(0, below / height, 1, 1 - below / height))
        text = "\n".join(lines)
        figure.text(0.008, 0.04 / height, text, fontsize=6.5, va="bottom", parse_math=False)
        for suffix, metadata in UNDATED.items():
            with replacing(folder / f"{exhibit}.{suffix}") as stream:
                figure.savefig(stream, format=suffix, metadata=metadata)
            figure.set_layout_engine("none")  # Both files get one layout, computed once.
