"""Which edits to a study's file change the keys of its runs."""

import pytest

from overparam.lab.keys import source
from overparam.settings.merge import shipped

TRAIN = "\ndef train(*, seed):\n    return {'x': %s}\n"
REACHED = {
    "a registry": (
        "RATES = {}\ndef listed(f):\n    RATES[f.__name__] = f\n    return f\n"
        "@listed\ndef flat():\n    return 111",
        "RATES['flat']()",
    ),
    "dispatch": (
        "import functools\n@functools.singledispatch\ndef size(v):\n    return 0\n"
        "@size.register\ndef _(v: int):\n    return 111",
        "size(1)",
    ),
    "a subclass": (
        "class Base: ...\nclass Child(Base):\n    rate = 111",
        "Base.__subclasses__()[0].rate",
    ),
    "globals": ("def flat():\n    return 111\nshow = lambda r: flat()", "globals()['fl' + 'at']()"),
    "the module": (
        "import sys\ndef flat():\n    return 111\nshow = lambda r: flat()",
        "getattr(sys.modules[__name__], 'flat')()",
    ),
    "a call whose value only drawing uses": (
        "RATES = []\ndef add(r):\n    RATES.append(r)\nFIRST = add(111)\nshow = lambda r: FIRST",
        "RATES[0]",
    ),
    "a default of a drawing's function": (
        "RATES = []\ndef show(rows, unused=RATES.append(111)): ...",
        "RATES[0]",
    ),
    "an error that is caught": (
        "def rate():\n    try:\n        raise ValueError(111)\n"
        "    except ValueError as error:\n        return error.args[0]",
        "rate()",
    ),
    "a docstring that is read": ("def rate():\n    '111'", "int(rate.__doc__)"),
    "a constant that drawing uses too": ("RATE = 111\nshow = lambda r: RATE", "RATE"),
}


@pytest.mark.parametrize("way", REACHED)
def test_an_edit_to_code_that_a_run_reaches_reruns_it(study, way):
    code, value = REACHED[way]
    study.write(f"show = None\n{code}{TRAIN % value}", shown="table=lambda rows: show and rows")
    assert study.rows()["x"].tolist() == [111]
    study.edit("111", "222")
    assert study.rows()["x"].tolist() == [222]


def test_the_type_that_dispatch_goes_by_is_code(study):
    study.write(REACHED["dispatch"][0] + TRAIN % "size(1)")
    before = study.keys()
    study.edit("v: int", "v: str")
    assert study.keys() != before


SHOWN = """
COLOUR = "red"
RATES = np.logspace(0, 1, 2).tolist()

def train(*, seed, rate):
    "One run."
    return {"x": rate}

def other(*, seed):
    return {"x": 7}

def rows(frame):
    return frame.plot(color=COLOUR)

def about(level):
    return lab.Claim(id=f"c{level}", exhibit="t", says="", measure=len, criterion=lab.below(level))

if __name__ == "__main__":
    print("by hand")
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"red"', '"blue"'),
        ("logspace(0, 1, 2)", "logspace(0, 2, 3)"),
        ("One run.", "A run."),
        ('"x": 7', '"x": 8'),
        ("lab.below(level)", "lab.above(level)"),
        ("(1, 2)", "(1, 2, 3)"),
        ("by hand", "alone"),
        ("[about(n) for n in (1, 2)]", "[]"),
        ("lambda r, axes: rows(r)", "print"),
        ("import math, os", "import math, os, seaborn"),
    ],
)
def test_an_edit_that_only_declares_draws_or_judges_reruns_nothing(study, old, new):
    grids = "[lab.grid(train, seed=0, rate=RATES), lab.grid(other, seed=0)]"
    study.write(SHOWN, grids, "about(n) for n in (1, 2)", "draw=lambda r, axes: rows(r)")
    before = study.keys()[:2]
    study.edit(old, new)
    assert study.keys()[:2] == before


def test_a_study_that_calls_overparam_run_has_our_settings_in_its_key(study, monkeypatch):
    def keys():
        calls = ("overparam.run('hard_problem')", "1")
        return [study.write("import overparam" + TRAIN % call).keys() for call in calls]

    before = keys()
    monkeypatch.setattr(source, "shipped", lambda scale: shipped(scale) | {"cubic_cnn": {}})
    assert [old != new for old, new in zip(before, keys(), strict=True)] == [True, False]
