"""A user's own CSV and .npz files."""

import tracemalloc
import zipfile

import numpy as np
import pytest
from overparam.experiments import own_problem, resolvent_entries

from overparam.datasets import regression
from overparam.datasets.npz import leading_rows
from overparam.errors import UserError
from overparam.pipeline.plan import Plan
from project import TINY

TABLE = np.arange(30).reshape(10, 3) ** 2 / 4
CLEAN = "a,y,b\n" + "".join(",".join(map(str, row)) + "\n" for row in TABLE)


def read(tmp_path, content, decimal="."):
    path = tmp_path / "mine.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return regression.read(path, "y", decimal)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",\n"),
        "My measurements\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("a,y,b", '"a, in mm","y","b"'),
        "".join(f"{i or ''},{line}" for i, line in enumerate(CLEAN.splitlines(True))),
    ],
    ids=range(14),
)
def test_a_csv_as_people_save_it_reads_as_a_clean_one(tmp_path, content):
    X, y = read(tmp_path, content)
    assert np.array_equal(X, TABLE[:, [0, 2]])
    assert np.array_equal(y, TABLE[:, 1])


def test_decimal_commas_need_their_setting(tmp_path):
    content = CLEAN.replace(",", ";").replace(".", ",")
    with pytest.raises(UserError, match=r"line 2, column 'a': '0,0'.*custom.decimal"):
        read(tmp_path, content)
    assert np.array_equal(read(tmp_path, content, ",")[1], TABLE[:, 1])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("y", "z"), "no column named 'y'.*'a', 'z', 'b'"),
        (CLEAN.replace("a,", "y,"), "more than one column"),
        (CLEAN.replace(",4.0,", ",,"), "line 3, column 'y': the cell is empty"),
        (CLEAN.replace(",4.0,", ",NaN,"), "line 3, column 'y': 'NaN'"),
        (CLEAN.replace(",4.0,", ",four,"), "'four' is not a finite number"),
        (CLEAN.replace(",4.0,", ","), "line 3: 2 cells for 3 columns"),
        ("a,y\n1,2\n", "1 rows"),
        ("", "no column"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (",".join(map(str, range(3001))) + ",y\n1\n", "limit is 3,000 features"),
    ],
    ids=range(10),
)
def test_a_bad_csv_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)


def test_an_npz_reads_in_any_order_and_type(tmp_path):
    np.savez_compressed(
        tmp_path / "mine.npz", X=np.asfortranarray(TABLE, ">f4"), y=np.arange(10)[:, None]
    )
    X, y = regression.read(tmp_path / "mine.npz", "y")
    assert np.array_equal(X, TABLE)
    assert y.tolist() == list(range(10))


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"X": TABLE, "labels": TABLE[:, 0]}, "no array named 'y'. It has: X, labels"),
        ({"X": TABLE, "y": TABLE[0]}, r"\(10, 3\) and \(3,\)"),
        ({"X": TABLE.astype(object), "y": TABLE[:, 0]}, "object values"),
        ({"X": np.where(TABLE == 4, np.nan, TABLE), "y": TABLE[:, 0]}, r"X\[1, 1\] is nan"),
    ],
)
def test_a_bad_npz_is_refused_with_its_cause(tmp_path, arrays, message):
    np.savez(tmp_path / "mine.npz", **arrays)
    with pytest.raises(UserError, match=message):
        regression.read(tmp_path / "mine.npz", "y")


def test_a_huge_npz_is_refused_from_its_header(tmp_path):
    with zipfile.ZipFile(tmp_path / "huge.npz", "w") as archive:
        for name, shape in (("X", (10**7, 100)), ("y", (10**7,))):
            with archive.open(f"{name}.npy", "w") as stream:
                np.lib.format.write_array_header_1_0(
                    stream, {"descr": "<f8", "fortran_order": False, "shape": shape}
                )
    with pytest.raises(UserError, match=r"4 GB.*25,000,000 cells"):
        Plan({"custom": {"path": str(tmp_path / "huge.npz")}})


@pytest.mark.parametrize("shape", [(300, 60), (12, 30)], ids=["tall", "wide"])
def test_custom_gives_four_panels_that_agree_with_each_other(tmp_path, tracker, shape):
    rng = np.random.default_rng(0)
    X = rng.normal(size=shape)
    np.savez(tmp_path / "mine.npz", X=X, y=X[:, 0] + rng.normal(size=len(X)))
    [run] = Plan(
        {"custom": TINY["custom"] | {"path": str(tmp_path / "mine.npz"), "runs": 200}}
    ).runs["custom"]
    panels = dict(
        iter(own_problem.run(**run.settings, data=run.data.path, tracker=tracker).groupby("panel"))
    )
    assert panels["spectrum"]["eigenvalue"].sum() == pytest.approx(1)
    risk = panels["risk"].iloc[-1]
    assert risk["lower_bound"] < risk["exact_risk"] < risk["upper_bound"]
    assert risk["sgd_risk"] <= 1.05 * risk["exact_risk"]
    means = panels["psi"].groupby("step")[["loss", "psi"]].mean()
    assert means["loss"].to_numpy() == pytest.approx(means["psi"].to_numpy(), rel=0.2)
    assert panels["resolvent"]["samples"].max() == len(X)


def test_a_cifar_5m_part_is_read_only_in_part(tmp_path, tracker):
    X = np.random.default_rng(0).integers(256, size=(3000, 32, 32, 3), dtype=np.uint8)
    np.savez(path := tmp_path / "part0.npz", X=X, Y=np.zeros(3000))
    tracemalloc.start()
    assert np.array_equal(leading_rows(path, "X", 50), X[:50])
    assert tracemalloc.get_traced_memory()[1] < X.nbytes / 10
    tracemalloc.stop()
    run = Plan({"resolvent": {"cifar5m": str(path), "samples": [16]}}).runs["volterra_fig_2"][-1]
    assert (run.data.label, run.data.stand_in) == ("CIFAR-5M", False)
    assert (
        resolvent_entries.run(**run.settings, data=path, tracker=tracker)["largest"]
        .between(0, 1)
        .all()
    )
    np.savez(path, X=X[:, :, :, 0])
    with pytest.raises(UserError, match=r"\(N, 32, 32, 3\)"):
        Plan({"resolvent": {"cifar5m": str(path)}})
