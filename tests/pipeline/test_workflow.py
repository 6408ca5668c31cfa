"""The whole DAG at a tiny size, and what it makes."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from overparam.pipeline.catalog import EXHIBITS, STANDARD
from overparam.review.claims import VERDICTS
from overparam.review.verdicts import CLAIMS
from overparam.store.frames import write_frame
from project import BIN, ROOT, Project

AWKWARD = 'l\'été; <b>$HOME$ "x" & 100%'
PROVENANCE = {"scale", "settings", "data_checksum", "code_digest", "versions", "hardware"}
PROVENANCE |= {"wall_seconds", "format_version", "stand_in", "reduced", "changed"}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project.clone(tmp_path_factory.mktemp("whole") / "a clone's café; $x")
    project.run(["git", "init", "-q"])
    rows = np.random.default_rng(0).normal(size=(40, 4))
    pd.DataFrame(rows, columns=["a", "b", "c", AWKWARD]).to_csv(
        project.path / f"{AWKWARD}.csv", index=False
    )
    project.own = {"data_dir": AWKWARD, "custom": {"path": f"{AWKWARD}.csv", "target": AWKWARD}}
    project.output = project.snakemake("all", "custom", cores=2, **project.own)
    return project


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.mark.parametrize("name", EXHIBITS)
def test_each_exhibit_has_its_files_and_its_provenance(built, name):
    assert set(built.frame(name)) >= PROVENANCE
    assert built.frame(name)[list(PROVENANCE)].notna().all(axis=None)
    shown, printed = (built.drawing(f"{name}.{suffix}") for suffix in EXHIBITS[name].suffixes)
    if name.startswith("table"):
        assert b"| :--" in shown
        assert rb"\toprule" in printed
    else:
        assert shown.startswith(b"\x89PNG")
        assert b"/FontFile2" in printed
        assert b"/CreationDate" not in printed


def test_tables_have_one_row_for_each_run(built):
    accuracy, errors = built.frame("table_6_1"), built.frame("table_6_2")
    assert accuracy.groupby(["model", "optimizer"]).size().tolist() == [1] * 6
    assert accuracy.groupby("model")["epochs"].max().to_dict() == {
        "alexnet": 2,
        "resnet18": 1,
        "vgg16": 1,
    }
    assert errors.groupby(["optimizer", "seed"]).size().tolist() == [1] * 4
    assert (
        built.frame("table_3_1")
        .groupby(["spectrum_decay", "target_decay", "n_sgd"])
        .size()
        .eq(1)
        .all()
    )


def test_shared_runs_are_computed_once_and_nothing_is_left_to_do(built):
    assert len(built.output.computed) == len(built.runs())
    assert set(built.frame("fig_4_1")["run_key"]) == set(built.frame("fig_4_3")["run_key"])
    assert "Nothing to be done" in built.snakemake("all", "custom", "-n", **built.own)
    untracked = built.run(["git", "status", "--porcelain"])
    assert not re.search(r"results|figures|\.snakemake", untracked)


def test_stand_in_data_is_named_and_never_judged(built):
    assert b"STAND-IN DATA" in built.drawing("table_6_1.md")
    claims = built.frame("claims")
    assert len(claims) == len(CLAIMS)
    assert set(claims["verdict"]) <= set(VERDICTS)
    on_cifar = claims[claims["exhibit"].isin(["fig_5_1", "table_6_1", "fig_6_1"])]
    assert set(on_cifar["verdict"]) == {"not tested"}
    assert claims.loc[claims["exhibit"] == "table_6_2", "reason"].str.contains("was changed").all()
    assert re.search(
        r"\d+ reproduced, \d+ not reproduced(.*\n)+.*figures/quick/index.html",
        built.output.last_screen,
    )


def test_a_printed_command_works_as_typed(built):
    command = built.frame("claims").set_index("claim").loc["T2.2.4", "command"]
    assert shlex.split(command)[:2] == ["snakemake", "theory_bounds"]
    output = built.run(["bash", "-c", f"{shlex.quote(str(BIN))}/{command}"])
    assert "Nothing to be done" in output
    assert re.search(r"T2\.2\.4(.*\n)+See figures/quick/theory_bounds.png", output.last_screen)


def test_an_unknown_target_ends_on_its_error_and_not_on_verdicts(built):
    output = built.run([BIN / "snakemake", "theory_bounds", "nope", "--cores=1"], fails=True)
    assert "nope" in output.last_screen
    assert "Verdicts" not in output


def test_the_latex_tables_compile(built, tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on PATH")
    tables = "\\clearpage".join(
        built.drawing(f"{n}.tex").decode() for n in STANDARD if n.startswith("table")
    )
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "tables.tex").write_text(f"{start}\n{tables}\\end{{document}}")
    output = built.run(["pdflatex", "-interaction=nonstopmode", "tables.tex"], cwd=tmp_path)
    assert not re.findall("Overfull.*|Float too large.*", output)


def test_the_page_opens_offline_and_fits_a_phone(built, browser):
    page, requests = browser.new_page(viewport={"width": 360, "height": 640}, offline=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((built.path / "figures/quick/index.html").as_uri())
    assert len([url for url in requests if not url.startswith("data:")]) == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("#counts").bounding_box()["y"] < 120
    counts = built.frame("claims")["verdict"].value_counts()
    for verdict in VERDICTS:
        assert f"{counts.get(verdict, 0)} {verdict}" in page.inner_text("#counts")
    assert page.locator("section").count() == len(STANDARD)
    assert page.locator(".claim").count() == len(CLAIMS)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.locator("b").count() == 0
    command = shlex.split(page.locator("#fig_6_2 > pre").inner_text())
    assert f"data_dir={json.dumps(AWKWARD, ensure_ascii=False)}" in command
    for link in page.locator("section a").all():
        assert (built.path / "figures/quick" / link.get_attribute("href")).is_file()


def test_the_page_compares_a_run_with_the_recorded_one(built, tmp_path):
    project = built.copy(tmp_path / "copy")
    bounds, rates = project.frame("theory_bounds"), project.frame("theory_rates")
    write_frame(bounds, project.path / "figures/reference/theory_bounds.parquet")
    write_frame(
        rates.assign(risk=2 * rates["risk"]),
        project.path / "figures/reference/theory_rates.parquet",
    )
    assert project.snakemake(**built.own).jobs == {"page": 1}
    sections = project.drawing("index.html").decode().split("<section id=")[1:]
    found = {s.split('"')[1]: re.findall("&nbsp;(agree|differ)", s) for s in sections}
    assert {k: v for k, v in found.items() if v} == {
        "theory_bounds": ["agree"],
        "theory_rates": ["differ"],
    }


def test_snakemakes_report_has_captions(built, tmp_path):
    built.snakemake("--report", tmp_path / "report.html", **built.own)
    assert EXHIBITS["fig_4_2"].title in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("scale", ["laptop", "paper"])
def test_the_larger_scales_have_a_valid_dry_run(project, scale):
    output = project.run([BIN / "snakemake", "-n", "--config", f"scale={scale}"])
    assert output.jobs["train_cnn"] == 6
    assert output.jobs["fetch"] == 2
    assert "gpu=" not in output


def test_only_cnn_training_asks_for_a_gpu(project):
    output = project.snakemake("-n", gpus=2)
    jobs = output.split("\n[")
    assert {re.search(r"rule (\w+)", job)[1] for job in jobs if "gpu=1" in job} == {"train_cnn"}


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("overparam.pipeline.build", ["torch", "seaborn", "pandas"]),
        (", ".join(f"overparam.plots.{name}" for name in EXHIBITS), ["torch"]),
        (
            "overparam.linear, overparam.volterra, overparam.deep_relu",
            ["snakemake", "pydantic", "matplotlib"],
        ),
        ("overparam.__main__, overparam.pipeline.execute", ["snakemake", "pooch"]),
    ],
    ids=["snakefile", "plots", "mathematics", "training"],
)
def test_imports_point_one_way(module, absent):
    check = f"import sys, {module}; print([m for m in {absent} if m in sys.modules])"
    assert (
        subprocess.check_output([sys.executable, "-c", check], cwd=ROOT / "scripts", text=True)
        == "[]\n"
    )
