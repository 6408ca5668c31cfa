"""Files of every released format still open, and the recorded results are sound."""

import shutil

import pandas as pd
import pytest
import torch
import yaml

from overparam.drawing.export import render
from overparam.errors import UserError
from overparam.pipeline.catalog import EXHIBITS, STANDARD
from overparam.pipeline.execute import execute
from overparam.pipeline.plan import Plan
from overparam.review import reference
from overparam.review.verdicts import CLAIMS, write_verdicts
from overparam.store.frames import read_frame, write_frame
from project import ROOT

VERSION_1 = ROOT / "tests" / "fixtures" / "version_1"
RECORDED = ROOT / "figures" / "reference"


def test_results_of_version_1_open(tmp_path):
    assert read_frame(VERSION_1 / "run.parquet")["iteration"].max() == 60
    assert set(read_frame(VERSION_1 / "claims.parquet")["exhibit"]) == {"table_6_2"}
    render("table_6_2", VERSION_1 / "table_6_2.parquet", tmp_path)
    assert "| Training error |" in (tmp_path / "table_6_2.md").read_text()


def test_settings_and_a_checkpoint_of_version_1_give_the_stored_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    plan = Plan(yaml.safe_load((VERSION_1 / "settings.yaml").read_text()))
    run = plan.runs["table_6_2"][0]
    run.path.parent.mkdir(parents=True)
    shutil.copy(VERSION_1 / "run.checkpoint", run.path.with_suffix(".checkpoint"))
    execute([run], data_dir=plan.data_dir, device="cpu")
    assert "resuming" in capsys.readouterr().err
    stored = read_frame(VERSION_1 / "run.parquet")["loss"].to_numpy()
    assert read_frame(run.path)["loss"].to_numpy() == pytest.approx(stored, rel=1e-3)


def test_newer_files_are_refused_and_kept(tracker, tmp_path):
    pd.DataFrame({"format_version": [2]}).to_parquet(tmp_path / "new.parquet")
    torch.save({"format_version": 2}, tracker.path)
    for opening in (lambda: read_frame(tmp_path / "new.parquet"), tracker.resume):
        with pytest.raises(UserError, match=r"format version 2.*Upgrade"):
            opening()
    assert tracker.path.exists()


def test_record_never_replaces_a_larger_run_with_a_smaller(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "figures/reference/table_6_1.parquet"
    recorded = read_frame(RECORDED / path.name)
    write_frame(
        recorded.assign(scale=recorded["model"].map({"alexnet": "paper"}).fillna("quick")), path
    )
    for run in Plan({"scale": "laptop"}).runs["table_6_1"][:-1]:  # One VGG-16 run is missing.
        row = recorded[:1].drop(columns=["scale", "model", "optimizer"])
        write_frame(row.assign(run_key=run.key, filters=[[1.0] * 23232]), run.path)
    reference.record_runs()
    assert read_frame(path).groupby("model")["scale"].agg(list).to_dict() == {
        "alexnet": ["paper"] * 2,
        "resnet18": ["laptop"] * 2,
        "vgg16": ["quick"] * 2,
    }


def test_the_recorded_results_are_whole_and_small():
    expected = {
        f"{name}.{end}" for name in STANDARD for end in ("parquet", *EXHIBITS[name].suffixes)
    }
    assert {path.name for path in RECORDED.iterdir()} == expected | {"claims.parquet", "index.html"}
    assert sum(path.stat().st_size for path in RECORDED.iterdir()) < 15e6
    assert not any(read_frame(RECORDED / f"{name}.parquet")["stand_in"].any() for name in STANDARD)


def test_the_recorded_verdicts_follow_from_the_recorded_parquet(tmp_path):
    folder = shutil.copytree(RECORDED, tmp_path / "reference")
    write_verdicts(folder, reference.recorded_commands(folder))
    claims = read_frame(folder / "claims.parquet")
    assert len(claims) == len(CLAIMS)
    pd.testing.assert_frame_equal(claims, read_frame(RECORDED / "claims.parquet"))


def test_redraw_needs_the_parquet_alone(project):
    (folder := project.path / "figures/reference").mkdir(parents=True)
    for name in ("table_6_1", "fig_5_1"):
        shutil.copy(RECORDED / f"{name}.parquet", folder)
    assert project.snakemake("redraw").jobs == {"redraw": 1}
    assert (folder / "fig_5_1.pdf").read_bytes().startswith(b"%PDF")
    assert (folder / "table_6_1.md").read_text() == (RECORDED / "table_6_1.md").read_text()
    assert "Recorded results." in (folder / "index.html").read_text()
    assert not project.runs()
