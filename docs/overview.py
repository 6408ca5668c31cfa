"""Draws the README's picture: four of the papers' figures, from the recorded results."""

import io
from pathlib import Path
from pkgutil import resolve_name

from matplotlib.figure import Figure
from PIL import Image

from overparam.drawing import fitting, theme
from overparam.drawing.style import Look
from overparam.jobs.gather import read_exhibit
from overparam.planning.plan import Plan
from overparam.store.locations import RECORD

TITLES = {
    "fig_3_1": "Figure 3.1: samples that ridge regression needs to match SGD",
    "fig_4_1": "Figure 4.1: wider networks train faster",
    "fig_6_2": "Figure 6.2: Adam memorises noise, and GD learns the feature",
    "volterra_fig_3": "Volterra Figure 3: runs concentrate around the prediction",
}
LOOK = Look(width=5.4, font_size=8)
DPI, GAP, TITLE_INCHES = 170, 30, 0.3


def write_overview(path: Path) -> None:
    """Puts the figures into a grid of two by two."""
    pictures = [_picture(name) for name in TITLES]
    width, height = (max(picture.size[axis] for picture in pictures) + GAP for axis in (0, 1))
    sheet = Image.new("RGB", (2 * width - GAP, 2 * height - GAP), "white")
    for index, picture in enumerate(pictures):
        sheet.paste(picture, (index % 2 * width, index // 2 * height))
    sheet.save(path, optimize=True)


def _picture(name: str) -> Image.Image:
    plan = Plan({}, [])
    with theme.themed(LOOK):
        rows = read_exhibit(RECORD / f"{name}.parquet")
        figure: Figure = resolve_name(f"overparam.{plan.plot(name)}")(rows).figure
        fitting.fit(figure, LOOK.least_font_size)
        above = 1 + TITLE_INCHES / 3 / figure.get_figheight()
        figure.text(0.5, above, TITLES[name], ha="center", size="large", weight="bold")
        figure.savefig(file := io.BytesIO(), format="png", dpi=DPI, bbox_inches="tight")
    return Image.open(file).convert("RGB")
