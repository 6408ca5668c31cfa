import sys
import textwrap
from pathlib import Path

import pytest

from caches import forget_the_users_files
from overparam.engine import actions
from overparam.engine.steps import Steps
from overparam.jobs.compute import execute
from overparam.jobs.gather import read_exhibit
from overparam.planning.plan import Plan
from overparam.store.frames import read_frame

OPENING = """\
import math, os
from pathlib import Path
import numpy as np
import torch
from overparam import lab

def claim(id="c", column="x", most=10, **more):
    given = {"measure": lambda rows: lab.mean(rows.groupby("run_key")[column].last())} | more
    return lab.Claim(id=id, exhibit="t", says="It is low.", criterion=lab.below(most), **given)

"""


class Study:
    """The study `mine` with the exhibit `t`. Each step sees the files as a new build would."""

    def write(self, code, grid="seed=[0]", claims="", shown="table=lambda rows: rows[['x']]"):
        runs = grid if grid.startswith("[") else f"lab.grid(train, {grid})"
        ending = (
            f"\nEXHIBITS = [lab.Exhibit(name='t', runs={runs}, {shown})]\nCLAIMS = [{claims}]\n"
        )
        Path("mine.py").write_text(OPENING + textwrap.dedent(code) + ending)
        return self

    def edit(self, old, new, name="mine.py"):
        text = Path(name).read_text()
        assert old in text
        Path(name).write_text(text.replace(old, new))

    def plan(self, **settings):
        sys.path[:] = [entry for entry in sys.path if Path(entry).is_absolute()]  # A study's own.
        forget_the_users_files()
        return Plan({"studies": ["mine"], **settings}, ["t"])

    def keys(self):
        return [run.key for run in self.plan().runs["t"]]

    def rows(self, name="t", **settings):
        """Computes and gathers. `computed` is then the number of runs that were not stored."""
        plan = self.plan(**settings)
        before = self._stored()
        execute(plan.runs_of(name), data_dir=plan.data_dir, device="cpu")
        self.computed = len(self._stored() - before)
        files = [str(run.path) for run in plan.runs_of(name)]
        actions.gather(plan, plan.summary(name), *files, to=[plan.parquet(name)])
        return read_exhibit(plan.parquet(name))

    def drawn(self, name="t", ending="md", **settings):
        self.rows(name, **settings)
        plan = self.plan(**settings)
        actions.draw(plan, plan.plot(name), plan.parquet(name), to=plan.drawings(name))
        content = (plan.figures / f"{name}.{ending}").read_bytes()
        return content if ending == "png" else content.decode()

    def cells(self, name="t", **settings):
        lines = [line for line in self.drawn(name, **settings).splitlines() if line[:1] == "|"]
        return [line[2:-2].replace("\\", "").split(" | ") for line in lines[:1] + lines[2:]]

    def verdicts(self):
        self.rows()
        actions.judge(plan := self.plan())
        return read_frame(plan.parquet("claims")).set_index("claim").to_dict("index")

    def stale(self, step):
        """Why the step "gather", "draw" or "judge" is out of date, or ""."""
        steps = Steps(self.plan())
        found = steps.judge() if step == "judge" else getattr(steps, step)("t")
        return steps.why_stale(found) if steps.is_stale(found) else ""

    def _stored(self):
        paths = Path("results/runs").glob("*/*.parquet")
        return {(path, path.stat().st_mtime_ns) for path in paths}


@pytest.fixture
def study(own_folder):
    return Study()
