"""The papers need nothing of the code that serves a user's studies, or of `tune`."""

import shutil

from project import BIN, ENVIRONMENT


def test_exhibits_verdicts_and_the_page_build_with_lab_and_tune_deleted(project):
    for name in ("lab", "tune"):
        shutil.rmtree(project.path / "scripts" / "overparam" / name)
    # theory_optimizers loads classes of torch's and of ours, as a user's optimisers are loaded.
    settings = project.settings(exhibits=["table_6_2", "theory_optimizers"])
    output = project.run(
        [BIN / "overparam", "--cores", "1", *settings],
        env=ENVIRONMENT | {"PYTHONPATH": str(project.path / "scripts")},
    )
    assert {"lion", "rmsprop"} <= {run["optimizer"] for run in output.computed}
    assert "6.2-tests-adam" in set(project.frame("claims")["claim"])
    assert b"6.2-tests-adam" in project.drawing("index.html")
