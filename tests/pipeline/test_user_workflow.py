"""The study that `overparam new` writes, through the real command, in an empty folder."""

import shlex

from project import BIN, Project

SMALL = 'mine: {seed: [0, 1], optimizer: ["gd", "signum"], iterations: 300}'


def test_a_new_study_is_built_judged_checked_swept_and_rerun_only_where_it_changed(tmp_path):
    folder = Project(tmp_path)

    def overparam(*words):
        return folder.run([BIN / "overparam", *words, "--cores", "1", "--configfile", "mine.yaml"])

    def edit(name, old, new):
        text = (tmp_path / name).read_text()
        assert old in text
        (tmp_path / name).write_text(text.replace(old, new))

    folder.run([BIN / "overparam", "new", "mine"])
    edit("mine.yaml", '# "mine": { seed: [7, 8] }', SMALL)
    edit("mine.py", "measure=feature_margin,", "measure=feature_margin, test_examples=100,")
    output = overparam()
    assert output.jobs == dict.fromkeys(
        ["gather_study", "mine_margin", "claims", "page", "all"], 1
    ) | {"study": 4}
    assert "Verdicts on your claims: " in output
    assert "Verdicts at scale" not in output
    [claim] = folder.frame("claims", "quick-mine").to_dict("records")
    rows = folder.frame("mine_margin", "quick-mine").query("iteration == 300")
    ends = rows.groupby("optimizer")["feature_margin"].mean()
    assert (claim["value"], claim["control_value"]) == (ends["signum"], ends["gd"])
    for name in ("index.html", "claims.tex", "review.md"):
        assert b"mine-signum-learns-little" in folder.drawing(name, "quick-mine")

    again = folder.run([BIN / "overparam", *shlex.split(claim["command"])[1:], "-n"])
    assert "study" not in again.jobs
    edit("mine.py", 'xlabel="Iteration"', 'xlabel="Step"')
    checked = overparam("check", "mine-signum-learns-little")
    assert checked.jobs == {"mine_margin": 1, "check": 1}
    assert "GD in its place" in checked

    swept = overparam("sweep")
    assert {run["arguments"]["feature_noise"] for run in swept.computed} == {0, 0.1}
    assert b"signum" in folder.drawing("sweep.md", "quick-mine")
