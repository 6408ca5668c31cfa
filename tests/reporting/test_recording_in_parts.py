"""`record` takes in Figure 6.1's fresh pair, or one exhibit's robustness, and keeps the rest."""

import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from snakemake.cli import parse_config

from overparam.jobs.compute import execute
from overparam.planning import surveys
from overparam.planning.plan import Plan
from overparam.reporting import reference
from overparam.reporting.judging import verdicts
from overparam.reporting.recording import record_exhibits
from overparam.reporting.robustness import renewed
from overparam.store.frames import read_frame, write_frame
from overparam.studies.chapter_6.cifar10.plots import every_pair
from plotted import drawn
from project import ROOT

RECORDED = ROOT / "figures/reference"


def test_figure_6_1_is_judged_once_the_pair_that_its_command_trains_is_recorded(own_folder):
    def claim():
        plans = reference.recorded_plans(folder)
        rows = verdicts(folder, plans, folder / "robustness.parquet", recorded=True)
        return rows.set_index("claim").loc["6.1-noisy-filters"]

    folder, filters = own_folder / "figures/reference", read_frame(RECORDED / "fig_6_1.parquet")
    write_frame(filters[filters["filter_seed"] == "first"], folder / "fig_6_1.parquet")
    assert claim()["verdict"] == "not tested"

    words = shlex.split(claim()["command"])
    plan = Plan(parse_config(words[words.index("--config") + 1 :]), ["fig_6_1"])
    sgd, adam, start = plan.runs["fig_6_1"]
    assert sgd.settings["seed"] == start.settings["seed"] not in set(filters["seed"][:1])
    noise = np.random.default_rng(0).normal(size=(2, 64 * 3 * 11 * 11))
    # SGD's filters are made up to keep far more of the start, and Adam's to be far noisier.
    for run, weights in ((sgd, 1 + 9 * noise[0]), (adam, 1 + noise[1]), (start, noise[0])):
        row = {"run_key": run.key, "filters": weights, "correct": [1], "accuracy_by_epoch": [1]}
        write_frame(pd.DataFrame([row]), run.path)
    record_exhibits()
    assert claim()["verdict"] == "reproduced"
    rows = read_frame(folder / "fig_6_1.parquet")
    assert rows.loc[rows["filter_seed"] == "fresh", "accuracy_by_epoch"].map(list).iloc[0] == [1]
    assert len(drawn(every_pair, rows).axes) == 6


def test_robustness_is_renewed_for_the_exhibits_whose_runs_are_stored(own_folder, monkeypatch):
    shutil.copytree(surveys.CONFIG, own_folder / "config")
    (own_folder / "config/robustness.yaml").write_text(
        """
        - exhibits: [theory_orders]
          scale: quick
          size: {theory_orders: {dimension: 5, sizes: [8, 16], seeds: [0]}}
          choices: {new: {theory_orders: {seeds: [1]}}}
        - {exhibits: [fig_6_2], scale: quick, choices: {}}
        """
    )
    monkeypatch.setattr(surveys, "CONFIG", own_folder / "config")
    plan, before = Plan({}, []), read_frame(RECORDED / "robustness.parquet")
    kept = before[before["exhibit"] == "fig_6_2"]
    moved = kept[:1].assign(claim="6.2-adam-memorises")  # It is judged on another exhibit.
    assert renewed(plan, before) is None

    for part in plan.parts("robustness")[:2]:
        execute(part.runs, data_dir=Path(), device="cpu")
    after = renewed(plan, pd.concat([before, moved]))
    assert set(after.loc[after["exhibit"] == "theory_orders", "choice"]) == {"our defaults", "new"}
    columns = ["claim", "choice", "value"]
    assert after[4:][columns].to_numpy().tolist() == kept[columns].to_numpy().tolist()
