"""The manual's examples run, and its reference has every column."""

import inspect
import re

import matplotlib.pyplot as plt
import numpy as np
import pytest
import torch
import torch.nn.functional as F

import overparam
from docs.generate import functions
from overparam import volterra
from overparam.planning.catalog import EXHIBITS
from overparam.settings.merge import merge
from overparam.store.frames import write_frame
from overparam.store.locations import RECORD
from project import FIXTURES, ROOT, TINY, made

COLUMNS = (ROOT / "docs/reference/columns.md").read_text(encoding="utf-8")
FORMATS = (ROOT / "docs/reference/formats.md").read_text(encoding="utf-8")


def example(text):
    return text.partition("```python\n")[2].partition("```")[0]


def first_cells(text):
    return re.findall(r"^\| (`.*?) \| \S", text, re.M)


def defined(exhibit):
    """For each column that the reference defines for this exhibit, whether it is marked †."""
    found = {}
    for section in COLUMNS.split("\n## "):
        exhibits, _, columns = section.partition("| Column |")
        if section.startswith("Every exhibit") or f"`{exhibit}`" in str(first_cells(exhibits)):
            for cell in first_cells(columns):
                found |= dict.fromkeys(re.findall(r"`(\w+)`", cell), "†" in cell)
    return found


def check_columns(exhibit, scale):
    known = defined(exhibit)
    default = set(overparam.load(exhibit, scale))
    every = set(overparam.load(exhibit, scale, provenance=True))
    provenance = FORMATS.partition("## Columns of every exhibit")[2].partition("\n## ")[0]
    assert every - set(known) - set(re.findall(r"`(\w+)`", str(first_cells(provenance)))) == set()
    assert default == {name for name in every if known.get(name) is False}


@pytest.mark.filterwarnings("ignore:.*(stand-in|diverged)")
@pytest.mark.parametrize("exhibit", [e for e in EXHIBITS if (RECORD / f"{e}.parquet").exists()])
def test_each_recorded_column_is_defined_and_those_of_claims_are_left_out(exhibit):
    check_columns(exhibit, None)


@pytest.mark.parametrize("exhibit", ["theory_sparse", "table_6_2", "custom"])
def test_the_columns_that_the_record_may_lack_are_defined(exhibit, own_folder):
    added = {"power": 2, "optimizers": {"rms": {"class": "torch.optim.RMSprop", "lr": 0.01}}}
    own = {"custom": {"path": str(FIXTURES / "mine.csv")}, "cubic_cnn": added}
    write_frame(made(exhibit, merge(TINY, own)), own_folder / f"results/quick/{exhibit}.parquet")
    check_columns(exhibit, "quick")


@pytest.mark.parametrize("name", ["claims", "robustness"])
def test_each_column_of_a_verdict_is_defined(name):
    known = re.findall(r"`(\w+)`", str(first_cells(FORMATS)))
    assert set(overparam.load(name)) - set(known) == set()


def test_the_tutorial_runs_and_gives_its_table(own_folder, capsys):
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    assert len(example(page).splitlines()) < 60
    exec(example(page), names := {})
    ours, theirs = map(float, capsys.readouterr().out.splitlines()[0].split())
    assert ours == pytest.approx(theirs, abs=0.01)
    means = names["rows"].groupby(["activation", "optimizer"])["test_error"].mean()
    table = re.findall(r"^\| (\w+) \| (\d+)% \| (\d+)% \|", page, re.M)
    assert len(table) == 2
    for activation, adam, gd in table:
        assert (100 * means[activation]).tolist() == pytest.approx([int(adam), int(gd)], abs=2)
    assert len(names["axes"].lines) == 4  # The error bars.
    assert (own_folder / "activations.png").stat().st_size
    plt.close("all")


def test_predicts_conversion_from_torchs_units_matches_torch():
    draws = np.random.default_rng(0)
    X = torch.tensor(draws.normal(size=(400, 100)))
    y = X[:, 0] + torch.tensor(draws.normal(size=400))
    options = {"lr": 0.02, "momentum": 0.5, "weight_decay": 0.5}
    names = {"volterra": volterra, "X": X, "y": y, "batch_size": 20, "steps": 30, **options}
    exec(example(inspect.getdoc(volterra.predict)), names)
    errors = np.zeros((100, 30))
    for run in errors:
        optimizer = torch.optim.SGD([w := X.new_zeros(100, requires_grad=True)], **options)
        for step in range(30):
            batch = draws.choice(400, 20, replace=False)
            optimizer.zero_grad()
            F.mse_loss(X[batch] @ w, y[batch]).backward()
            optimizer.step()
            run[step] = F.mse_loss(X @ w, y).item()
    assert names["mean_squared_error"][1:].tolist() == pytest.approx(errors.mean(0), rel=0.025)


def test_the_resolvent_check_holds_on_gaussian_data_scaled_as_the_reference_says():
    draws = np.random.default_rng(0)
    X, y = draws.normal(size=(500, 50)), draws.choice([-1.0, 1.0], 500)
    assert not volterra.resolvent_check(X, y).holds
    assert volterra.resolvent_check(X / np.linalg.norm(X, 2), y / np.linalg.norm(y)).holds


def test_the_reference_shows_only_a_users_arguments():
    claim = functions().partition("### `Claim`")[2].partition("### ")[0]
    assert claim.count("post_hoc") == 2
    assert not re.search("key_result|by_user|testable_at", claim)
