"""A run, a drawing and a claim see only their inputs, and are done again when those change."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import overparam
from caches import forget_the_users_files
from overparam.engine import actions
from overparam.engine.housekeeping import forget, prune
from overparam.errors import UserError
from overparam.jobs.compute import execute
from overparam.jobs.forcing import ask_again
from overparam.lab.isolation.own_folder import working_in
from overparam.lab.keys.inputs import is_rebuilt, named
from overparam.planning.plan import Plan
from overparam.settings.general import SCALES
from overparam.settings.merge import merge
from overparam.store.frames import read_frame, write_frame
from overparam.store.locations import RECORD
from overparam.store.reach import OURS
from project import ROOT, TINY, made

TRAIN = "def train(*, seed, path=%r):\n    return {'x': float(%s)}"


def put(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(str(text))


def folders(study):
    return [run.folder for run in study.plan().runs["t"]]


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("path", "reading"),
    [
        ("", "np.loadtxt('in/0.txt')"),
        ("", "Path('in', f'{seed}.txt').read_text()"),
        ("", "os.chdir('in') or open(f'{seed}.txt').read()"),
        ("", "(Path(__file__).parent / 'in' / f'{seed}.txt').read_text()"),
        ("in/0.txt", "os.popen('cat in/*').read()"),
        ("in", "os.popen('cat in/*').read()"),
    ],
)
def test_a_file_that_the_code_or_an_argument_names(study, path, reading):
    put("in/0.txt", 1)
    assert study.write(TRAIN % (path, reading)).rows()["x"].tolist() == [1]
    put("in/0.txt", 1)
    assert (study.stale("gather"), len(study.rows()), study.computed) == ("", 1, 0)
    put("in/0.txt", 2)
    assert study.stale("gather").startswith("in")
    assert study.rows()["x"].tolist() == [2]
    put("in/0.txt", 1)
    assert (study.rows()["x"].tolist(), study.computed) == ([1], 0)


@pytest.mark.parametrize(
    "reading",
    [
        "open(f'in/{seed}.txt').read()",
        "np.loadtxt(f'in/{seed}.txt')",
        "os.popen(f'cat in/{seed}.txt').read()",
        "torch.from_file(f'in/{seed}.txt', size=1, dtype=torch.uint8) - ord('0')",
        "Path(__file__).with_name(f'in{str()}').joinpath(f'{seed}.txt').read_text()",
        "next(Path().glob('in/*.txt')).read_text()",
        "forgiving(f'in/{seed}.txt')",
    ],
)
def test_a_computed_path_is_refused_until_it_is_listed(study, reading):
    forgiving = (
        "def forgiving(name):\n    try:\n        return open(name).read()\n"
        "    except Exception:\n        return 0\n"
    )
    put("in/0.txt", 1)
    study.write(forgiving + TRAIN % ("", reading))
    with pytest.raises(UserError, match=r"opens in\b.*INPUTS = \[\"in\"\]") as refusal:
        study.rows()
    assert not list(Path("results/runs").glob("*/*.parquet"))
    add_the_line(study, refusal)
    for value in (1, 2):
        put("in/0.txt", value)
        assert study.rows()["x"].tolist() == [value]


@pytest.mark.parametrize("on_import", [False, True])
def test_a_pattern_does_not_silently_find_nothing(study, on_import):
    put("a.csv", "")
    count = "len(glob.glob('*.csv'))"
    top, value = (f"X = {count}", "X") if on_import else ("", count)
    study.write(f"import glob\n{top}\n" + TRAIN % ("", value))
    with pytest.raises(UserError, match=r"opens a\.csv"):
        study.rows()
    study.edit("def train", "INPUTS = ['*.csv']\ndef train")
    assert study.rows()["x"].tolist() == [1]
    put("b.csv", "")
    assert (study.stale("gather"), study.rows()["x"].tolist()) == ("b.csv changed", [2])


@pytest.mark.parametrize(
    ("listed", "message"), [("'in'", "must be a list"), ("['.']", "cannot be an input")]
)
def test_a_wrong_list_of_inputs_is_named(study, listed, message):
    with pytest.raises(UserError, match=rf"mine.py, line \d+: .*{message}"):
        study.write(f"INPUTS = {listed}\n" + TRAIN % ("", "1")).plan()


def test_an_input_above_the_working_folder(study, monkeypatch):
    put("sets/a", 1), put("work/notes", "")
    monkeypatch.chdir("work")
    study.write(TRAIN % ("", "Path('../sets', chr(97)).read_text()"))
    assert study.rows()["x"].tolist() == [1]
    put("../sets/a", 2)
    assert study.rows()["x"].tolist() == [2]
    assert {path.suffix for path in Path("results/runs/study").glob("[!.]*")} == {".parquet"}


def test_a_link_that_a_run_resolves(study):
    study.write(TRAIN % ("", "(Path('latest').resolve() / 'w').read_text()"))
    for value in (1, 2):
        put(f"v{value}/w", value)
        Path("latest").unlink(missing_ok=True)
        Path("latest").symlink_to(f"v{value}")
        assert study.rows()["x"].tolist() == [value]
    assert study.stale("gather") == ""


def test_only_the_runs_whose_argument_names_a_file_are_done_again(study):
    put("0.txt", 1), put("1.txt", 1)
    study.write(TRAIN % ("", "open(path).read()"), "seed=0, path=['0.txt', '1.txt']").rows()
    put("1.txt", 2)
    assert (study.rows()["x"].tolist(), study.computed) == ([1, 2], 1)


def test_a_file_that_appears(study):
    assert study.write(TRAIN % ("", "os.path.exists('a.csv')")).rows()["x"].tolist() == [0]
    put("a.csv", "")
    assert study.rows()["x"].tolist() == [1]


def add_the_line(study, refusal):
    study.edit("def train", f"{str(refusal.value).partition('your file: ')[2]}\ndef train")


def test_libraries_and_child_processes_see_the_whole_environment(study, monkeypatch):
    code = """
    import getpass, subprocess
    def train(*, seed):
        copies = None, os.environ.copy(), {**os.environ}, dict(os.environ.items())
        seen = [subprocess.check_output("env", text=True, env=copy) for copy in copies]
        return {"x": sum("=offline" in text for text in seen), "user": getpass.getuser()}
    """
    monkeypatch.delenv("LOGNAME", raising=False), monkeypatch.delenv("USER", raising=False)
    monkeypatch.setenv("WANDB_MODE", "offline"), monkeypatch.setenv("LNAME", "ada")
    assert study.write(code).rows()[["x", "user"]].to_numpy().tolist() == [[4, "ada"]]
    monkeypatch.setenv("WANDB_MODE", "online")
    assert study.stale("gather") == ""


@pytest.mark.parametrize("on_import", [False, True])
@pytest.mark.parametrize(
    "reading", ["os.getenv('rate'.upper(), 0)", "'rate'.upper() in os.environ"]
)
def test_a_computed_variable_never_gets_a_silent_default(study, monkeypatch, reading, on_import):
    top, value = (f"X = {reading}\n", "X") if on_import else ("", reading)
    assert study.write(top + TRAIN % ("", value)).rows()["x"].tolist() == [0]
    monkeypatch.setenv("RATE", "1")
    with pytest.raises(UserError, match=r'reads the variable RATE.*\["RATE"\]') as refusal:
        study.rows()
    add_the_line(study, refusal)
    assert study.rows()["x"].tolist() == [1]


def test_a_prefix_names_the_variables_that_start_with_it(study, monkeypatch):
    study.write(TRAIN % ("", "sum(float(v) for k, v in os.environ.items() if k[:5] == 'RATE_')"))
    for value in (0.5, 0.25):
        monkeypatch.setenv("RATE_ADAM", str(value))
        assert study.rows()["x"].tolist() == [value]


@pytest.mark.parametrize(
    "probe",
    [
        "os.path.exists(f'pre_{seed}.txt')",
        "Path(f'pre_{seed}.txt').is_file()",
        "(Path(__file__).parent / f'pre_{seed}.txt').exists()",
        "os.access(f'pre_{seed}.txt', os.R_OK)",
        "len(configparser.ConfigParser().read(f'pre_{seed}.txt'))",
        "len(glob.glob('**/pre*', recursive=True))",
        "len(list(Path().rglob('pre*')))",
    ],
)
def test_a_computed_file_never_gets_a_silent_default(study, probe):
    study.write("import configparser, glob\n" + TRAIN % ("", probe))
    assert (study.rows()["x"].tolist(), study.stale("gather")) == ([0], "")
    put("pre_0.txt", "")
    assert study.stale("gather")
    with pytest.raises(UserError, match=r'INPUTS = \["pre_0.txt"\]') as refusal:
        study.rows()
    add_the_line(study, refusal)
    assert study.rows()["x"].tolist() == [1]


@pytest.mark.parametrize("on_import", [False, True])
def test_a_probe_of_a_folder_gets_the_true_answer(study, on_import):
    probe = "os.path.isdir(f'pre_{0}')"
    top, value = (f"X = {probe}\n", "X") if on_import else ("", probe)
    assert study.write(top + TRAIN % ("", value)).rows()["x"].tolist() == [0]
    Path("pre_0").mkdir()
    assert study.rows()["x"].tolist() == [1]
    Path("pre_0").rmdir()
    assert (study.rows()["x"].tolist(), study.computed) == ([0], 0)


@pytest.mark.parametrize(("folder", "entry"), [("", "*.csv"), ("in/", "in")])
def test_a_listing_does_not_silently_leave_files_out(study, folder, entry):
    put(f"{folder}a.csv", "")
    listing = f"os.listdir({folder.upper() or '.'!r}.lower())"
    study.write(TRAIN % ("", f"sum(name.endswith('.csv') for name in {listing})"))
    with pytest.raises(UserError, match=re.escape(f'INPUTS = ["{entry}"]')) as refusal:
        study.rows()
    add_the_line(study, refusal)
    assert study.rows()["x"].tolist() == [1]


def test_what_a_run_makes_after_looking_for_it_reruns_nothing(study):
    code = """
    def train(*, seed):
        for folder in ("figures", f"out_{seed}", Path(__file__).with_name(f"shared_{0}")):
            if not os.path.exists(folder):
                os.makedirs(folder)
        return {"x": seed}
    """
    study.write(code, "seed=range(2)").drawn()
    assert (study.stale("draw"), len(study.rows()), study.computed) == ("", 2, 0)


def test_a_table_is_made_again_when_a_file_that_it_missed_appears(study):
    shown = "table=lambda rows: rows[['x']] + os.path.exists(f'{0}.txt')"
    study.write(TRAIN % ("", "1"), shown=shown).drawn()
    assert study.stale("draw") == ""
    put("0.txt", "")
    assert study.stale("draw") == "0.txt changed"


def test_a_variable_that_the_code_names_is_an_input_whose_value_is_not_stored(study, monkeypatch):
    assert study.write(TRAIN % ("", "len(os.getenv('RATE', ''))")).rows()["x"].tolist() == [0]
    monkeypatch.setenv("RATE", "hush-hush")
    assert study.stale("gather") == "the variable RATE changed"
    assert study.rows()["x"].tolist() == [9]
    assert "hush-hush" not in study.rows().to_csv()
    assert not any(b"hush-hush" in p.read_bytes() for p in Path().rglob("*") if p.is_file())


def test_a_folder_that_a_variable_names(study, monkeypatch, tmp_path_factory):
    study.write(TRAIN % ("", "np.loadtxt(os.path.expandvars('$MY_SETS/x.csv'))"))
    for value in (1, 2):
        monkeypatch.setenv("MY_SETS", str(elsewhere := tmp_path_factory.mktemp("sets")))
        put(elsewhere / "x.csv", value)
        assert study.rows()["x"].tolist() == [value]
    put(elsewhere / "x.csv", 3)
    assert study.rows()["x"].tolist() == [3]
    study.edit("os.path.expandvars('$MY_SETS/x.csv')", "os.environ['MY_SETS'] + '/x.csv'")
    with pytest.raises(UserError, match=re.escape(f'INPUTS = ["{elsewhere}"]')):
        study.rows()


def test_a_variable_that_the_import_sets_reaches_the_runs_and_no_key(study):
    adding = "os.environ['MY_FLAGS'] = os.environ.get('MY_FLAGS', '') + '7'\n"
    study.write(adding + TRAIN % ("", "os.environ['MY_FLAGS']"))
    assert (study.rows()["x"].tolist(), study.stale("gather")) == ([7], "")


def test_runs_that_save_under_one_name_each_keep_their_own(study):
    code = """
    import tempfile
    def train(*, seed):
        assert not os.listdir()
        torch.save(torch.tensor(seed), "best.pt")
        with tempfile.TemporaryDirectory() as folder:
            os.system(f"echo 1 > {folder}/one")
            return {"x": torch.load("best.pt") + int(Path(folder, "one").read_text())}
    """
    assert study.write(code, "seed=range(3)").rows()["x"].tolist() == [1, 2, 3]
    assert [torch.load(folder / "best.pt").item() for folder in folders(study)] == [0, 1, 2]
    assert (study.stale("gather"), Path("best.pt").exists()) == ("", False)


@pytest.mark.parametrize("earlier", [0, 1])
def test_numbered_logs_rerun_nothing(study, earlier):
    code = """
    def train(*, seed):
        os.makedirs("logs", exist_ok=True)
        (mine := Path("logs", f"version_{len(os.listdir('logs'))}")).mkdir()
        (mine / "events").write_text(str(seed))
        return {"x": seed}
    """
    if earlier:
        put("logs/version_0/events", "by hand")
    study.write(code, "seed=range(2)").rows()
    assert (study.stale("gather"), len(study.rows()), study.computed) == ("", 2, 0)
    assert list(map(files_in, folders(study))) == [[f"logs/version_{earlier}/events"]] * 2


def test_a_log_that_the_import_opens_is_no_input(study):
    code = "LOG = open('train.log', 'a')\n" + TRAIN % ("", "print(seed, file=LOG, flush=True) or 1")
    assert (len(study.write(code, "seed=range(2)").rows()), study.stale("gather")) == (2, "")


ORIGINAL = "Path(__file__).parent / 'in' / 'a'"


@pytest.mark.parametrize(
    ("changing", "size"),
    [
        ("torch.save(2, 'in/a')", 21_000_000),
        ("np.memmap('in/a').fill(0)", 21_000_000),
        ("Path('in/a').write_text('2')", 8),
        ("Path('b').touch() or os.replace('b', 'in/a')", 8),
        ("os.remove('in/a')", 8),
        (f"({ORIGINAL}).write_text('2')", 8),
        (f"np.memmap({ORIGINAL}).fill(0)", 8),
        (f"Path('b').touch() or os.replace('b', {ORIGINAL})", 8),
        (f"os.rename({ORIGINAL}, 'b')", 8),
        (f"os.truncate({ORIGINAL}, 0)", 8),
        (f"os.remove({ORIGINAL})", 8),
        (f"shutil.rmtree(({ORIGINAL}).parent, ignore_errors=True)", 8),
    ],
)
def test_a_run_that_changes_an_input_is_not_stored_and_the_input_is_whole(study, changing, size):
    put("in/a", "1" * size)
    with pytest.raises(UserError, match=r"\bin(/a)? is an input, .* original is intact"):
        study.write("import shutil\n" + TRAIN % ("", f"{changing} or 0")).rows()
    assert Path("in/a").read_text().count("1") == size
    assert not list(Path("results/runs").glob("*/*.parquet"))


@pytest.mark.parametrize("ending", ["0", "1 / 0", "os.kill(os.getpid(), 9)"])
def test_a_write_that_cannot_be_prevented_is_reported(study, ending):
    put("in/a", 1)
    with pytest.raises(UserError, match="The original of the input in was changed"):
        study.write(TRAIN % ("", f"torch.save(2, {ORIGINAL}) or {ending}")).rows()
    assert not list(Path("results/runs").glob("*/*.parquet"))


def test_a_string_names_an_input_only_in_its_exact_spelling(own_folder, monkeypatch):
    put("notes/a", 1)
    for name in ("isfile", "isdir"):  # As on a Mac's disk.
        real = getattr(os.path, name)
        monkeypatch.setattr(os.path, name, lambda path, real=real: real(str(path).lower()))
    assert list(named(["Notes", "Notes/a", "notes/A", "notes/a"])) == ["notes/a"]


def test_a_string_that_the_locale_cannot_encode_names_no_input(own_folder):
    strings = ["~\u00e9", "${\u00e9}", "\u00e9"]
    code = f"from overparam.lab.keys.inputs import named; print(named({strings!a}))"
    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    found = subprocess.check_output(
        [sys.executable, "-c", code], env=locale | {"PYTHONPATH": str(ROOT / "scripts")}
    )
    assert found == b"{}\n"


def test_nothing_is_replaced_through_a_link_that_leaves_the_folder(own_folder):
    put("in/a", 1)
    (folder := Path("results/runs/study/key.files")).mkdir(parents=True)
    (folder / "in").symlink_to(own_folder / "in")
    with working_in(folder, named(["in"]), Path("results/notes"), []):
        assert Path("in/a").read_text() == "1"
    assert Path("in/a").read_text() == "1"


@pytest.mark.parametrize("is_absolute", [False, True])
def test_a_table_is_drawn_into_another_folder_and_the_way_there_is_kept(study, is_absolute):
    study.write(TRAIN % ("", "7")).rows()
    Path("paper").mkdir(), Path("link").symlink_to("paper")
    plan, to = study.plan(), Path(Path.cwd() if is_absolute else "", "link/tables/t.md")
    actions.draw(plan, plan.plot("t"), plan.parquet("t"), to=[to])
    assert Path("link").is_symlink() and "| 7 |" in Path("paper/tables/t.md").read_text()


def test_a_run_saves_into_its_own_copy_of_a_folder_that_the_working_folder_has(study):
    Path("plots").mkdir()
    study.write(TRAIN % ("", "Path('plots/curve').write_text('1')")).rows()
    assert (files_in(*folders(study)), files_in(Path("plots"))) == (["plots/curve"], [])
    with pytest.raises(UserError, match=r"works in \S+\.files, .*os\.makedirs"):
        study.write(TRAIN % ("", "torch.save(1, 'plots/w') or 1")).rows()


def test_a_library_finds_a_folder_that_the_working_folder_has(study):
    Path("plots").mkdir()
    saving = "__import__('pandas').DataFrame().to_csv(f'plots/{seed}.csv') or 1"
    study.write(TRAIN % ("", saving)).rows()
    assert (files_in(folders(study)[0]), files_in(Path("plots"))) == (["plots/0.csv"], [])


def test_a_child_script_gets_the_files_that_it_names(study):
    put("child.py", "import os\nprint(open('rate').read() if os.path.exists('rate') else 0.1)")
    child = "__import__('subprocess').check_output([os.sys.executable, 'child.py'])"
    assert study.write(TRAIN % ("", child)).rows()["x"].tolist() == [0.1]
    put("rate", 0.5)
    assert study.rows()["x"].tolist() == [0.5]


def test_a_pattern_in_a_shell_command_does_not_silently_find_nothing(study):
    put("in/0.txt", 1)
    study.write(TRAIN % ("", "os.popen('cat in/*.txt | wc -c').read()"))
    with pytest.raises(UserError, match=re.escape('INPUTS = ["in"]')):
        study.rows()


@pytest.mark.parametrize("scale", [*SCALES, "quick-mine"])
def test_only_the_papers_exhibits_count_in_a_builds_folder(scale):
    names = ["table_6_2.parquet", "claims.parquet", "mine.parquet", "mine-draw.files/a"]
    assert [is_rebuilt(f"results/{scale}/{name}") for name in names] == [False, True, True, True]
    assert not is_rebuilt("results/by_hand/mine.parquet")


def test_a_study_reads_the_users_own_build_and_is_then_up_to_date(study):
    code = """
    import overparam
    INPUTS = ["results/quick"]
    theirs = lambda: len(overparam.load("table_6_2", scale="quick"))
    def train(*, seed):
        return {"x": theirs() + seed}
    """
    study.write(code, "seed=range(2)", "claim()", "table=lambda rows: rows[['x']] + theirs()")
    ours = read_frame(RECORD / "table_6_2.parquet")
    for count in (2, 4):
        write_frame(ours[:count], Path("results/quick/table_6_2.parquet"))
        shown = len(overparam.load("table_6_2", scale="quick"))
        assert study.cells()[1] == [str(2 * shown)]
        study.verdicts()
        assert (study.computed, study.stale("draw"), study.stale("judge")) == (0, "", "")


COUNTS_TRIES = """
def train(*, seed):
    with open("tries", "a") as log:
        log.write("|")
    if (tries := len(open("tries").read())) == 1 and seed:
        os.kill(os.getpid(), 9)
    return {"x": tries + int(open("a").read())}
"""


def test_the_folder_outlives_a_kill(study):
    put("a", 10)
    with pytest.raises(UserError, match="SIGKILL"):
        study.write(COUNTS_TRIES, "seed=1").rows()
    assert study.rows()["x"].tolist() == [12]
    assert list(map(files_in, folders(study))) == [["tries"]]


def test_a_run_that_is_forced_starts_empty(study):
    put("a", 10)
    study.write(COUNTS_TRIES).rows()
    ask_again(study.plan().runs["t"])
    assert (study.rows()["x"].tolist(), study.computed) == ([11], 1)


def test_forget_and_prune_remove_the_folder_with_the_run(study):
    put("a", 10)
    study.write(COUNTS_TRIES, "seed=[0, 1]")
    with pytest.raises(UserError, match="SIGKILL"):
        study.rows()
    stored, unfinished = folders(study)
    study.edit("[0, 1]", "[0]")
    prune(Plan({}))
    assert stored.exists() and unfinished.exists()
    prune(Plan(study.plan().user))
    assert stored.exists() and not unfinished.exists()
    forget(study.plan(exhibits=["t"]))
    assert not list(Path("results/runs/study").glob("[!.]*"))


def test_a_file_that_is_read_on_import(study):
    code = "LIMIT = int(Path('limit').read_text())\ndef train(*, seed):\n    return {'x': seed / 9}"
    put("limit", 5)
    assert study.write(code, "seed=range(3)", "claim(most=LIMIT)").verdicts()["c"]["reason"] == ""
    put("limit", -5)
    assert study.stale("judge") == "limit changed"
    assert study.verdicts()["c"]["verdict"] == "not reproduced"


def test_a_computed_path_is_refused_on_import_too(study):
    put("in/0", 5)
    study.write("X = open(f'in/{0}').read()\n" + TRAIN % ("", "X"))
    with pytest.raises(UserError, match=r'opens in/0.*INPUTS = \["in"\]'):
        study.plan()
    study.edit("def train", "INPUTS = [Path(__file__).with_name('IN'.lower())]\ndef train")
    assert study.rows()["x"].tolist() == [5]


def test_drawing_and_judging_see_only_their_inputs(study):
    study.write(
        TRAIN % ("", "seed"),
        "seed=range(2)",
        "claim(measure=lambda rows: lab.mean(rows['x'] + np.loadtxt(f'{0}.txt')))",
        "table=lambda rows: rows[['x']] + int(open(f'{0}.txt').read())",
    )
    put("0.txt", 1)
    for step in (study.drawn, study.verdicts):
        with pytest.raises(UserError, match=r'INPUTS = \["0.txt"\]'):
            step()


def test_a_table_may_read_a_runs_files_and_what_it_writes_is_kept(study):
    code = """
    def train(*, seed):
        return {"x": Path("w").write_text("7")}
    def show(rows):
        rows.to_csv("extra.csv")
        return rows[["x"]] * int(open(f"results/runs/study/{rows.run_key[0]}.files/w").read())
    """
    assert study.write(code, shown="table=show").cells() == [["x"], ["7"]]
    assert (files_in(Path("results/quick/t-draw.files")), study.stale("draw")) == (
        ["extra.csv"],
        "",
    )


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
    assert list(map(study.stale, ("gather", "draw", "judge"))) == [
        "",
        *["a changed; b changed"] * 2,
    ]


def test_a_file_that_changes_during_the_build_reaches_no_exhibit(study):
    put("a", 1)
    runs = study.write(TRAIN % ("", "open('a').read()")).plan().runs["t"]
    put("a", 2)
    with pytest.raises(UserError, match="a changed during the build"):
        execute(runs, data_dir=Path(), device="cpu")
    assert not runs[0].path.exists()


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
        ("import importlib; X = importlib.import_module('helper').X", "helper.py"),
        ("import runpy; X = runpy.run_path('lib/' + 'helper.py')['X']", "lib/helper.py"),
    ],
)
def test_a_module_that_no_import_statement_leads_to(study, loading, helper, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    study.write(f"{loading}\n{TRAIN % ('', 'X')}")
    for text, value, computed in (("X = 1", 1, 1), ("X = 1  # A note.", 1, 0), ("X = 2", 2, 1)):
        put(helper, text)
        assert (study.rows()["x"].tolist(), study.computed) == ([value], computed)


@pytest.mark.parametrize("prefix", [None, "compiled"])
def test_a_compiled_module_stands_for_its_source(study, prefix, monkeypatch):
    put("helper.py", "X = 1")
    study.write("def train(*, seed):\n    import helper\n    return {'x': helper.X}").rows()
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(sys, "pycache_prefix", prefix and str(Path(prefix).resolve()))
    for seed in (1, 2):
        assert (study.rows(mine={"seed": seed})["x"].tolist(), study.computed) == ([1], 1)
    assert list(Path().rglob("helper*.pyc"))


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
        forget_the_users_files()
        losses.append(made("table_6_2", settings).set_index("optimizer")["loss"]["mine"])
    assert losses[0] != losses[1]


def test_an_optimiser_may_open_only_its_inputs(own_folder):
    put("rates/1", 1)
    put("my_file.py", text := OPTIMIZER % "float(open(f'rates/{1}').read())")
    added = {"seeds": [0], "optimizers": {"mine": {"class": "my_file.Plain"}}}
    with pytest.raises(UserError, match=r'optimiser mine: .*INPUTS = \["rates"\]'):
        made("table_6_2", merge(TINY, {"cubic_cnn": added}))
    put("my_file.py", f'INPUTS = ["rates"]{text}')
    forget_the_users_files()
    assert len(made("table_6_2", merge(TINY, {"cubic_cnn": added}))) == 3
