"""A run, a drawing and a claim are done again when something that they read has changed."""

import os
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from overparam.engine import actions
from overparam.errors import UserError
from overparam.settings.merge import merge
from overparam.store import user_code
from overparam.store.installed import OURS
from project import ROOT, TINY, made

TRAIN = "def train(*, seed, path=%r):\n    return {'x': float(%s)}"


def put(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(str(text))


@pytest.mark.parametrize(
    ("path", "reading"),
    [
        ("", "Path('in', f'{seed}.txt').read_text()"),
        ("", "np.loadtxt(f'in/{seed}.txt')"),
        ("", "os.chdir('in') or open(f'{seed}.txt').read()"),
        ("", "os.popen(f'cat in/{seed}.txt').read()"),
        ("in/0.txt", "os.popen('cat in/*').read()"),
        ("in", "os.popen('cat in/*').read()"),
    ],
)
def test_a_file_that_a_run_opens_or_an_argument_names(study, path, reading):
    put("in/0.txt", 1)
    assert study.write(TRAIN % (path, reading)).rows()["x"].tolist() == [1]
    put("in/0.txt", 1)
    assert (study.stale("gather"), len(study.rows()), study.computed) == ("", 1, 0)
    put("in/0.txt", 2)
    assert study.stale("gather").startswith("in")
    assert study.rows()["x"].tolist() == [2]
    assert len(list(Path("results/runs/study").glob("*.outdated"))) == 1


@pytest.mark.parametrize(
    "size", ["os.path.getsize(%s)", "os.stat(%s).st_size", "Path(%s).stat().st_size"]
)
def test_a_file_whose_size_a_run_asks_for(study, size):
    study.write(TRAIN % ("", size % "f'{seed}.bin'"))
    for text in ("a", "ab"):
        put("0.bin", text)
        assert study.rows()["x"].tolist() == [len(text)]


def test_a_link_that_a_run_resolves(study):
    study.write(TRAIN % ("", "(Path(f'latest{seed}').resolve() / 'w').read_text()"))
    for value in (1, 2):
        put(f"v{value}/w", value)
        Path("latest0").unlink(missing_ok=True)
        Path("latest0").symlink_to(f"v{value}")
        assert study.rows()["x"].tolist() == [value]
    assert study.stale("gather") == ""


def test_only_the_runs_that_read_a_file_are_done_again(study):
    put("0.txt", 1), put("1.txt", 1)
    study.write(TRAIN % ("", "open(f'{seed}.txt').read()"), "seed=[0, 1]").rows()
    put("1.txt", 2)
    assert (study.rows()["x"].tolist(), study.computed) == ([1, 2], 1)


def test_a_file_that_compiled_code_opens(study):
    study.write(
        "import pyarrow.parquet as pq\n" + TRAIN % ("", "pq.read_table(f'{seed}.pq')[0][0]")
    )
    study.edit("[0][0]", "[0][0].as_py()")
    for value in (1, 2):
        pd.DataFrame({"a": [value]}).to_parquet("0.pq")
        assert study.rows()["x"].tolist() == [value]


@pytest.mark.parametrize(
    "counting", ["len(list(Path('in').glob('*.csv')))", "os.path.exists(f'in/{seed}.csv')"]
)
def test_a_file_that_appears(study, counting):
    put("in/notes", "")
    assert study.write(TRAIN % ("", counting)).rows()["x"].tolist() == [0]
    put("in/0.csv", "")
    assert study.rows()["x"].tolist() == [1]


def test_a_variable_of_the_environment(study, monkeypatch):
    assert study.write(TRAIN % ("", "os.environ.get('RATE', 1)")).rows()["x"].tolist() == [1]
    monkeypatch.setenv("RATE", "2")
    assert study.stale("gather") == "the variable RATE changed"
    assert study.rows()["x"].tolist() == [2]


def test_what_a_run_writes_is_no_input(study):
    code = """
    import tempfile
    def train(*, seed, out="out"):
        torch.save(torch.tensor(seed), "best.pt")
        with open("log.txt", "a") as log:
            log.write("one more")
        Path(out, f"{seed}.txt").write_text("done")
        with tempfile.TemporaryDirectory() as folder:
            os.system(f"echo 1 > {folder}/one")
            return {"x": torch.load("best.pt") + int(Path(folder, "one").read_text())}
    """
    put("out/old", ""), put("best.pt", ""), put("log.txt", "")
    assert study.write(code, "seed=range(3)").rows()["x"].tolist() == [1, 2, 3]
    assert study.stale("gather") == ""


def test_a_file_that_is_read_on_import(study):
    code = "LIMIT = int(Path('limit').read_text())\ndef train(*, seed):\n    return {'x': seed / 9}"
    put("limit", 5)
    assert study.write(code, "seed=range(3)", "claim(most=LIMIT)").verdicts()["c"]["reason"] == ""
    put("limit", -5)
    assert study.stale("judge") == "limit changed"
    assert study.verdicts()["c"]["verdict"] == "not reproduced"


def test_a_file_that_a_table_or_a_claim_reads_reruns_no_run(study):
    code = "def train(*, seed):\n    return {'x': seed}\nmore = lambda name: int(open(name).read())"
    study.write(
        code,
        "seed=range(2)",
        "claim(measure=lambda rows: lab.mean(rows['x'] + more('b')))",
        "table=lambda rows: rows[['seed', 'x']] + more('a')",
    )
    put("a", 0), put("b", 0)
    study.drawn(), study.verdicts()
    assert not any(map(study.stale, ("gather", "draw", "judge")))
    put("a", 1), put("b", 1)
    assert list(map(study.stale, ("gather", "draw", "judge"))) == ["", "a changed", "b changed"]


def test_a_file_that_changes_during_the_build_reaches_no_exhibit(study):
    put("a", 1)
    study.write(TRAIN % ("", "open('a').read()")).rows()
    put("a", 2)
    with pytest.raises(UserError, match="a changed during the build"):
        actions.gather(study.plan(), "t")


def test_a_copy_of_the_folder_reads_its_own_files(study, tmp_path_factory, monkeypatch):
    put("a", 1)
    study.write(TRAIN % ("", "(Path(__file__).parent / 'a').read_text()")).rows()
    monkeypatch.chdir(shutil.copytree(Path.cwd(), tmp_path_factory.mktemp("copy") / "copy"))
    assert study.stale("gather") == ""
    put("a", 2)
    assert study.rows()["x"].tolist() == [2]


@pytest.mark.parametrize(
    ("loading", "helper"),
    [
        ("import sys; sys.path.insert(0, 'lib/deep'); from helper import X", "lib/deep/helper.py"),
        ("import importlib; X = importlib.import_module('hel' + 'per').X", "helper.py"),
        ("import runpy; X = runpy.run_path('lib/' + 'helper.py')['X']", "lib/helper.py"),
    ],
)
def test_a_module_that_no_import_statement_leads_to(study, loading, helper, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    study.write(f"{loading}\n{TRAIN % ('', 'X')}")
    for text, value, computed in (("X = 1", 1, 1), ("X = 1  # A note.", 1, 0), ("X = 2", 2, 1)):
        put(helper, text)
        assert (study.rows()["x"].tolist(), study.computed) == ([value], computed)


@pytest.mark.parametrize("way", ["a path", "a finder"])
def test_an_editable_install_is_the_users_code(study, way, tmp_path_factory, monkeypatch):
    from importlib.machinery import PathFinder

    folder = tmp_path_factory.mktemp("checkout")

    class Finder:
        def find_spec(name, path=None, target=None):
            return PathFinder.find_spec(name, [str(folder)]) if name == "tools_of_mine" else None

    if way == "a path":
        monkeypatch.syspath_prepend(folder)
    else:
        monkeypatch.setattr(sys, "meta_path", [*sys.meta_path, Finder])
    put(folder / "tools_of_mine/__init__.py", "from .rates import X")
    put(folder / "tools_of_mine/old.py", "print 'never imported'")
    study.write("from tools_of_mine import X\n" + TRAIN % ("", "X"))
    for value in (1, 2):
        put(folder / "tools_of_mine/rates.py", f"X = {value}")
        assert study.rows()["x"].tolist() == [value]


@pytest.fixture
def install(tmp_path_factory, monkeypatch):
    """Installs a module of one file under another name, at some version."""
    site = tmp_path_factory.mktemp("venv") / "site-packages"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def installed(version, text):
        for old in site.glob("*.dist-info"):
            shutil.rmtree(old)
        put(site / "extra_tools.py", text)
        put(site / f"xt-{version}.dist-info/METADATA", f"Name: xt\nVersion: {version}\n")
        put(site / f"xt-{version}.dist-info/top_level.txt", "extra_tools")
        os.utime(site, (version, version))
        sys.modules.pop("extra_tools", None)

    yield installed
    sys.modules.pop("extra_tools", None)


@pytest.mark.parametrize(
    ("top", "value"), [("import extra_tools\n", "extra_tools.X"), ("", "__import__(path).X")]
)
def test_a_new_version_of_a_package(study, install, top, value):
    study.write(top + TRAIN % ("extra_tools", value))
    for version in (1, 2):
        install(version, f"X = {version}")
        assert study.rows()["x"].tolist() == [version]


def test_our_own_dependencies_are_known():
    text = (
        (ROOT / "pyproject.toml").read_text().partition("dependencies = [")[2].partition("\n]")[0]
    )
    names = {line.strip(' ",').partition(">")[0].partition("[")[0] for line in text.split("\n")}
    assert names - {""} <= OURS


OPTIMIZER = """
import torch

class Plain(torch.optim.SGD):
    def __init__(self, params):
        super().__init__(params, lr=%s)
"""


@pytest.mark.parametrize("way", ["a file", "a package", "its own package"])
def test_an_optimiser_is_treated_alike(own_folder, install, way):
    rate = "float(open('rate').read())" if way == "a file" else "extra_tools.X"
    put("my_file.py", "import extra_tools" * (way == "a package") + OPTIMIZER % rate)
    kind = "extra_tools.Plain" if way == "its own package" else "my_file.Plain"
    settings = merge(TINY, {"cubic_cnn": {"seeds": [0], "optimizers": {"mine": {"class": kind}}}})
    losses = []
    for version in (1, 2):
        put("rate", version)
        install(version, f"X = {version}" + OPTIMIZER % "X")
        user_code.forget()
        losses.append(made("table_6_2", settings).set_index("optimizer")["loss"]["mine"])
    assert losses[0] != losses[1]
