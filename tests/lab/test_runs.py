"""A run gets its arguments unchanged, and starts as it would in a new Python."""

import json
import multiprocessing
import shutil
import sys
from argparse import Namespace
from pathlib import Path

import numpy as np
import pytest

from overparam.engine.housekeeping import prune
from overparam.errors import UserError
from overparam.lab.loading.typed_settings import as_typed
from overparam.planning.plan import Plan
from overparam.store.arguments import decoded, encoded
from project import BIN, Project

VALUES = (
    "(0.9, 0.5), [0.9, 0.4], {3: 0.1}, {'b': 1, 'a': (2,)}, '1.10', 1.1, None, 'None', 32, '32', "
    "True, 1, Path('a/b'), {1, 2}, np.float32(0.5), np.arange(2), math.inf"
)
ECHO = "def train(*, value, seed=0):\n    return {'got': repr(value), 'x': seed}"


def test_each_value_arrives_unchanged_and_where_picks_it(study):
    claims = f"""*(
        claim(f"c{{i}}", where={{"value": v}}, detail=lambda rows: " ".join(rows["got"]))
        for i, v in enumerate([{VALUES}])
    )"""
    study.write(ECHO, f"value=[{VALUES}]", claims)
    expected = list(map(repr, eval(VALUES, {"np": np, "Path": Path, "math": __import__("math")})))
    assert study.rows()["got"].tolist() == expected
    assert [row["detail"] for row in study.verdicts().values()] == expected


def test_a_default_is_the_functions_own(study):
    study.write("def train(*, seed, drops={3: 0.1}, kind=int):\n    return {'x': drops[kind(3)]}")
    assert study.rows()["x"].tolist() == [0.1]


def test_a_dict_that_looks_like_our_notation_survives():
    assert decoded(json.loads(json.dumps(encoded({"$tuple": [1]})))) == {"$tuple": [1]}


def test_each_argument_is_one_column(study):
    code = "def train(*, a, b):\n    return {'x': 1}"
    [row] = study.write(code, "a={'width': 1}, b={'width': 9}").rows().to_dict("records")
    assert (row["a"], row["b"], "width" in row) == ("{'width': 1}", "{'width': 9}", False)


@pytest.mark.parametrize("source", ["file", "flag"])
def test_settings_arrive_as_they_were_typed(study, source):
    from overparam.cli import users_settings

    block = """{value: ["1.10", 5e-5, {3: 0.1, "4": "true"}, adam]}"""
    Path("mine.yaml").write_text("studies: [mine]\n" + f"mine: {block}" * (source == "file"))
    given = [f"mine={block}"] * (source == "flag"), [Path("mine.yaml")]
    merged = users_settings(Namespace(config=given[0], configfile=given[1]))
    settings = json.loads(json.dumps(as_typed(merged, *given)))  # As a job has them.
    got = study.write(ECHO, "value=[0]").rows(**settings)["got"]
    assert got.tolist() == ["'1.10'", "5e-05", "{3: 0.1, '4': 'true'}", "'adam'"]


def test_nothing_passes_from_one_run_to_the_next(study):
    code = """
    SEEN, STREAM = [], open("numbers")
    def train(*, seed):
        SEEN.append(seed)
        before = torch.ones(1).element_size()
        torch.set_default_dtype(torch.float64)
        return {"x": before, "seen": len(SEEN), "first": STREAM.readline()}
    """
    Path("numbers").write_text("1\n2\n")
    rows = study.write(code, "seed=range(2)").rows()
    assert rows[["x", "seen", "first"]].to_numpy().tolist() == [[4, 1, "1\n"]] * 2


DRAWS = """
import random
def draws():
    numbers = random.random(), np.random.rand(), np.random.default_rng().random(), torch.rand(())
    return [float(number) for number in numbers]
ON_IMPORT = draws()
def train(*, seed, method):
    torch.optim.SGD([torch.ones(1)])  # It imports much of torch, in the first run alone.
    return [{"x": draws(), "on_import": ON_IMPORT}]
"""


def test_methods_at_one_seed_are_paired_and_every_build_draws_alike(study):
    first = study.write(DRAWS, "seed=range(2), method=['a', 'b']").rows()
    a, b, c, d = np.array(first["x"].tolist())
    assert (a == b).all() and (c == d).all() and (a != c).all()
    study.edit("range(2)", "range(3)")
    second = study.rows()
    assert len({tuple(numbers) for numbers in second["on_import"]}) == 1
    assert study.computed == 2


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_worker_has_the_study_and_only_its_inputs(study, method, monkeypatch):
    code = f"""
    import multiprocessing, sys
    sys.path.insert(0, "lib")
    import helper
    X = np.random.default_rng().random()
    def work(name):
        return X, int(open(name).read()), np.random.default_rng().random()
    def is_refused(name):
        try:
            open(Path(__file__).with_name(name.lower()))
        except Exception as error:
            return "INPUTS" in str(error)
    def train(*, seed):
        multiprocessing.set_start_method({method!r})
        with multiprocessing.Pool(1) as pool:
            theirs, number, drawn = pool.apply(work, ["number"])
            assert pool.apply(is_refused, ["OTHER"])
        ours = np.random.default_rng().random()
        return {{"x": number, "same": theirs == X, "own": drawn not in (X, ours)}}
    """
    multiprocessing.set_start_method(None, force=True)  # As in a job. Other tests have set one.
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("lib").mkdir(), Path("lib/helper.py").touch(), Path("number").write_text("1")
    Path("other").touch()
    study.write(code).edit("import torch\n", "")
    assert study.rows()[["x", "same", "own"]].to_numpy().tolist() == [[1, True, True]]
    Path("number").write_text("2")
    assert study.stale("gather") == "number changed"


def test_another_studys_import_does_not_reach_a_run(study):
    Path("other.py").write_text(
        "import os\nos.LEFT_BY_OTHER = 1\nfrom overparam import lab\n"
        "CLAIMS = [lab.Claim(id='o', exhibit='t', says='', measure=len, criterion=lab.below(0))]"
    )
    study.write("def train(*, seed):\n    return {'x': hasattr(os, 'LEFT_BY_OTHER')}")
    build = [BIN / "overparam", "t", "--cores", "1", "--config", "studies=[mine, other]"]
    output = Project(Path.cwd()).run(build)
    assert output.computed
    assert "overparam: " in output.last_screen and "a measure must return" in output.last_screen
    assert (study.rows()["x"].tolist(), study.computed) == ([False], 0)


def test_a_new_interpreter_gives_what_a_fork_gives(study, monkeypatch):
    study.write(DRAWS, "seed=0, method='a'").edit("torch.optim.SGD([torch.ones(1)])", "open('a')")
    Path("a").touch()
    forked = study.rows()[["x", "on_import"]].map(list)
    monkeypatch.setattr("overparam.lab.isolation.runs.can_fork", lambda: False)
    Path("a").write_text("changed")
    assert study.rows()[list(forked)].map(list).equals(forked)
    assert study.computed == 1
    Path("a").write_text("again")
    assert study.stale("gather") == "a changed"


def test_without_a_seed_each_run_has_random_numbers_of_its_own(study):
    code = (
        "import time\ndef train(*, trial):\n    return {'x': np.random.randn(), 'at': time.time()}"
    )
    first = study.write(code, "trial=range(5)", "claim()").rows()["x"]
    row = study.verdicts()["c"]
    assert (first.nunique(), row["low"] < row["value"] < row["high"]) == (5, True)
    shutil.rmtree("results")
    assert study.rows()["x"].equals(first)


def test_a_study_sees_none_of_our_arguments(study, monkeypatch):
    code = """
    import argparse
    parser = argparse.ArgumentParser()
    parser.add_argument("task", nargs="?", default="addition")
    ON_IMPORT = parser.parse_args().task
    def train(*, seed):
        return {"x": f"{ON_IMPORT} {parser.parse_args().task}"}
    """
    monkeypatch.setattr(sys, "argv", ["overparam", "serve"])
    assert study.write(code).rows()["x"].tolist() == ["addition addition"]
    assert sys.argv == ["overparam", "serve"]


def test_a_run_ends_as_a_script_does_and_does_not_wait_for_idle_workers(study):
    code = """
    import atexit, multiprocessing
    from joblib import Parallel, delayed
    def train(*, seed):
        left = multiprocessing.active_children
        atexit.register(lambda: Path("workers").write_text(str(len(left()))))
        return {"x": sum(Parallel(n_jobs=2)(delayed(abs)(-i) for i in range(4)))}
    """
    assert study.write(code).rows()["x"].tolist() == [6]
    assert (study.plan().runs["t"][0].folder / "workers").read_text() == "0"


def test_a_failure_leaves_the_jobs_other_runs_to_finish(study):
    study.write("def train(*, seed):\n    return {'x': 1 / (seed - 1)}", "seed=range(4)")
    with pytest.raises(UserError, match=r"ZeroDivisionError.*seed=1"):
        study.rows()
    assert [run.is_stored for run in study.plan().runs["t"]] == [True, False, True, True]


def test_a_run_that_is_killed_says_so(study):
    study.write("def train(*, seed):\n    os.kill(os.getpid(), 9)")
    with pytest.raises(UserError, match=r"mine\.train ended without a result: .*SIGKILL"):
        study.rows()


def test_prune_keeps_the_runs_of_a_study_that_it_was_not_told_about(study):
    study.write(ECHO, "value=[1, 2]").rows()
    study.edit("[1, 2]", "[1]")
    study.rows()
    Path("results/quick/t.parquet").unlink()
    prune(Plan({}))
    assert len(list(Path("results/runs/study").glob("*.parquet"))) == 2
    prune(Plan({"studies": ["mine"]}))
    assert [path.stem for path in Path("results/runs/study").glob("*.parquet")] == study.keys()
