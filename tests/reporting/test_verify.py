"""`overparam verify` passes the record, and names what has been edited."""

import re
import shutil
import sys

import pytest
from PIL import Image, ImageDraw, PngImagePlugin

from overparam.planning.catalog import RECORDED
from overparam.reporting import audit, reference, replay
from overparam.store.frames import read_frame, write_frame
from project import ROOT

RECORD = ROOT / "figures/reference"
VERIFY = ["env", "PYTHONPATH=scripts", sys.executable, "-c"]
VERIFY += ["from overparam.cli import main; main()", "verify", "--only", "theory_rates"]


@pytest.fixture
def record(own_folder):
    """A copy of the record, to edit."""
    return shutil.copytree(RECORD, own_folder / "record")


def edit(record, name, where, **values):
    rows = read_frame(path := record / f"{name}.parquet")
    for column, value in values.items():
        rows.loc[rows.eval(where), column] = value
    write_frame(rows, path)


def test_the_record_has_its_checksums_its_keys_and_its_verdicts():
    findings = audit.files(RECORD), audit.keys(RECORD, RECORDED), audit.verdicts(RECORD, RECORDED)
    assert [list(finding.mismatches) for finding in findings] == [[], [], []]
    assert all(finding.checked > 80 for finding in findings)


def test_the_command_passes_the_record_and_then_names_an_edited_formula(project):
    shutil.copytree(RECORD, folder := project.path / "figures/reference", dirs_exist_ok=True)
    before = reference.checksums(folder)
    said = " ".join(project.run([*VERIFY, "--minutes", "0.1", "--seed", "5"]).split())
    assert "The record of theory_rates holds." in said
    assert re.search(r"It computed [1-9]\d* of the \d+ recorded runs .* seed 5", said)
    assert reference.checksums(folder) == before
    assert not (project.path / "results").exists()

    project.edit("linear/sgd.py", "2 * steps**2", "4 * steps**2")
    output = project.run([*VERIFY, "--minutes", "0"], fails=True)
    assert "does not hold" in output
    assert "theory_rates: today's code and settings do not give the keys" in output.last_screen


def test_an_edited_number_is_named_by_its_file_its_figure_and_its_run(record):
    rows = read_frame(record / "theory_rates.parquet")
    edited = rows[rows["panel"] == "stepped"].iloc[0]
    where = f"run_key == '{edited['run_key']}' and steps == {edited['steps']}"
    edit(record, "theory_rates", where, risk=3 * edited["risk"])
    assert audit.files(record).mismatches == [
        "theory_rates.parquet has changed since it was recorded."
    ]
    assert "theory_rates.png does not show" in audit.drawing(record, "theory_rates").mismatches[0]
    sample = replay.choose(record, ["theory_rates"], 0, 60, None)
    [run] = (each for each in sample.whole if each.run.key == edited["run_key"])
    [told] = replay.again(None, float("inf"), run).mismatches
    assert (
        f"with the risk {3 * edited['risk']:.6g}, and now gives {edited['risk']:.3g}"[:-2] in told
    )


def test_an_edited_figure_or_table_is_named(record):
    assert audit.drawing(record, "fig_5_1") == (1, [], ())
    with Image.open(path := record / "fig_5_1.png") as picture:
        ImageDraw.Draw(picture).line([300, 200, 330, 210], "red", 2)
        (notes := PngImagePlugin.PngInfo()).add_text("Software", picture.info["Software"])
        picture.save(path, pnginfo=notes)
    assert "fig_5_1.png does not show" in audit.drawing(record, "fig_5_1").mismatches[0]
    table = record / "table_6_2.md"
    table.write_text(table.read_text().replace("0.8", "0.9", 1))
    assert "table_6_2.md does not show" in audit.drawing(record, "table_6_2").mismatches[0]


def test_an_edited_page_is_named(record):
    page = record / "index.html"
    page.write_text(page.read_text().replace("0.884", "0.984", 1))
    assert audit.reports(record) == (3, ["index.html does not say what the parquet do."], ())


def test_an_edited_verdict_is_named(record):
    edit(record, "claims", "claim == '6.2-tests-adam'", verdict="inconclusive")
    assert audit.verdicts(record, ["table_6_2"]).mismatches == [
        "The claim 6.2-tests-adam is recorded with the verdict 'inconclusive', and its numbers "
        "give 'reproduced'."
    ]


def test_the_seed_picks_the_sample_and_every_run_is_accounted_for():
    names = ["fig_4_1", "theory_seeds", "theory_bounds"]
    first, again, other = (replay.choose(RECORD, names, seed, 120, None) for seed in (1, 1, 2))
    order = [[each.run.key for each in sample.whole] for sample in (first, again, other)]
    assert order[0] == order[1] != order[2]
    assert len(first.whole) + first.left_out.total() == first.recorded
    assert first.left_out["that need --data-dir"] >= 24
    assert not first.starts


def test_the_first_steps_of_a_long_run_are_repeated_on_the_real_data(record, real_data):
    def mismatches():
        starts = replay.choose(record, ["fig_4_1"], 0, 1e6, real_data).starts
        cheapest = min(starts, key=lambda each: each.run.seconds)
        return replay.again(real_data, float("inf"), cheapest).mismatches

    assert not mismatches()
    rows = read_frame(record / "fig_4_1.parquet")
    rows.loc[rows["iteration"] == 15, "loss"] *= 1.001
    write_frame(rows, record / "fig_4_1.parquet")
    assert "is recorded with the" in mismatches()[0]
