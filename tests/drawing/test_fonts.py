"""AAAI allows neither Identity-H nor Type 3 fonts."""

import shutil
import subprocess

import pytest

from overparam.jobs.draw import render
from overparam.planning.plan import Plan
from project import ROOT


@pytest.mark.skipif(not shutil.which("pdffonts"), reason="pdffonts is not on PATH")
@pytest.mark.parametrize(("venue", "embeds"), [("aaai", False), ("icml", True)])
def test_only_at_aaai_text_and_formulas_become_outlines(tmp_path, venue, embeds):
    plan, path = Plan({"style": {"venue": venue}}, []), tmp_path / "fig_3_1.pdf"
    render(plan, ROOT / "figures/reference/fig_3_1.parquet", [path])
    fonts = subprocess.check_output(["pdffonts", path], text=True).splitlines()[2:]
    assert bool(fonts) == embeds
