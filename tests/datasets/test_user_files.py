"""A user's own CSV and .npz files."""

import gzip
import tracemalloc
import zipfile

import numpy as np
import pytest

from overparam.datasets import regression
from overparam.datasets.npz import leading_rows
from overparam.errors import UserError
from overparam.planning.plan import Plan
from overparam.studies.custom.train import own_problem
from overparam.studies.volterra.train import resolvent_entries
from project import TINY

TABLE = np.arange(30).reshape(10, 3) ** 2 / 4
CLEAN = "a,y,b\n" + "".join(",".join(map(str, row)) + "\n" for row in TABLE)


def beside(name, values, text=CLEAN):
    """`text` with one more column, in front."""
    return "".join(f"{a},{b}" for a, b in zip([name, *values], text.splitlines(True), strict=True))


def read(tmp_path, content, name="mine.csv", target="y", **options):
    (path := tmp_path / name).write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return regression.read(path, regression.Reading(target, **options))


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
        "# " + CLEAN.replace(",", " "),
        "# " + CLEAN,
        CLEAN.replace(",", "   "),
        CLEAN.replace("y", "Y"),
        CLEAN.replace("a,", '"a,\nin mm",'),
        '"a"\t"y"\t"b"\n'
        + "".join(f'"{i}"\t{a}\t{y}\t{b}\n' for i, (a, y, b) in enumerate(TABLE, 1)),
        beside("Unnamed: 0", range(10)),
        beside("id", range(1, 11)),
        beside("one", ["0.3", "0.30000000000000004"] * 5),
    ],
    ids=range(23),
)
def test_a_csv_as_people_save_it_reads_as_a_clean_one(tmp_path, content, monkeypatch):
    monkeypatch.setattr(regression, "MAX_FEATURES", 100)  # Each allowed column costs time.
    X, y, *_ = read(tmp_path, content)
    assert np.array_equal(X, TABLE[:, [0, 2]])
    assert np.array_equal(y, TABLE[:, 1])


def test_a_compressed_csv_reads_as_a_clean_one(tmp_path):
    table = read(tmp_path, gzip.compress(CLEAN.encode()), name="mine.csv.gz")
    assert np.array_equal(table.y, TABLE[:, 1])


def test_numbers_are_a_header_only_if_they_count_up(tmp_path):
    body = CLEAN.partition("\n")[2]
    assert np.array_equal(read(tmp_path, "0,1,2\n" + body, target="1").y, TABLE[:, 1])
    with pytest.raises(UserError, match="has no header"):
        read(tmp_path, "7,4,1.5\n" + body, target="4")


def test_what_was_used_and_left_out_is_told(tmp_path):
    content = beside("y2", TABLE[:, 1] + 1, beside("Unnamed: 0", range(10))).replace(",4.0,", ",?,")
    assert read(tmp_path, content, drop_incomplete_rows=True).features == ["y2", "a", "b"]
    assert str(read(tmp_path, content, drop=["Y2"], drop_incomplete_rows=True)) == (
        "Used 9 rows, the target y and 2 features: a, b. "
        "Left out: Unnamed: 0 (no name: an index), y2 (in drop), 1 incomplete rows."
    )


def test_true_is_1(tmp_path):
    assert read(tmp_path, beside("new", [True, False] * 5)).X[:, 0].tolist() == [1, 0] * 5


def test_a_column_of_text_is_refused_before_any_job(tmp_path):
    (path := tmp_path / "mine.csv").write_text(beside("kind", "xz" * 5))
    with pytest.raises(UserError, match=r"custom\.drop"):
        Plan({"custom": {"path": str(path)}})
    assert Plan({"custom": {"path": str(path), "drop": ["kind"]}}).runs["custom"]


def test_decimal_commas_need_their_setting(tmp_path):
    content = CLEAN.replace(",", ";").replace(".", ",")
    with pytest.raises(UserError, match=r"line 2, column 'a': '0,0'.*custom.decimal"):
        read(tmp_path, content)
    assert np.array_equal(read(tmp_path, content, decimal=",").y, TABLE[:, 1])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("y", "z"), "no column named 'y'.*'a', 'z', 'b'"),
        (CLEAN.replace("a,", "y,"), "more than one column"),
        (CLEAN.replace(",4.0,", ",,"), "line 3, column 'y': the cell is empty"),
        (CLEAN.replace(",4.0,", ",NaN,"), "line 3, column 'y': 'NaN'"),
        (CLEAN.replace(",4.0,", ",four,"), "'four' is not a finite number"),
        (CLEAN.replace(",4.0,", ","), "line 3, column 'b': the cell is empty"),
        ("a,y\n1,2\n", "1 rows"),
        ("", "no column"),
        (beside("kind", "xz" * 5), "leave 'kind' out, add it to custom.drop"),
        (CLEAN.replace(",4.0,", ",?,"), "missing value.*custom.drop_incomplete_rows"),
        (CLEAN.replace(",4.0,", ",4.0,5,"), "line 3: more cells than the 3 names"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (",".join(map(str, range(3001))) + ",y\n1\n", "limit is 3,000 features"),
    ],
    ids=range(13),
)
def test_a_bad_csv_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)


def test_an_npz_reads_in_any_order_and_type(tmp_path):
    np.savez_compressed(
        tmp_path / "mine.npz", X=np.asfortranarray(TABLE, ">f4"), y=np.arange(10)[:, None]
    )
    X, y, *_ = regression.read(tmp_path / "mine.npz", regression.Reading("y"))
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
        regression.read(tmp_path / "mine.npz", regression.Reading("y"))


def test_a_huge_npz_is_refused_from_its_header(tmp_path):
    with zipfile.ZipFile(tmp_path / "huge.npz", "w") as archive:
        for name, shape in (("X", (10**7, 100)), ("y", (10**7,))):
            with archive.open(f"{name}.npy", "w") as stream:
                np.lib.format.write_array_header_1_0(
                    stream, {"descr": "<f8", "fortran_order": False, "shape": shape}
                )
    with pytest.raises(UserError, match=r"4 GB.*26,000,000 cells"):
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
        iter(own_problem(**run.settings, data=run.data.path, tracker=tracker).groupby("panel"))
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
    assert (run.data.label, run.data.stand_in) == ("CIFAR-5M", "")
    assert (
        resolvent_entries(**run.settings, data=path, tracker=tracker)["largest"].between(0, 1).all()
    )
    np.savez(path, X=X[:, :, :, 0])
    with pytest.raises(UserError, match=r"\(N, 32, 32, 3\)"):
        Plan({"resolvent": {"cifar5m": str(path)}})


TOTAL = ",".join(f"{total:.4g}" for total in TABLE.sum(axis=0)) + "\n"
NAMED = beside("name", [*"abcdefghij", "Total"], CLEAN + TOTAL)


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (CLEAN + TOTAL, 12),
        (CLEAN + "\n" + TOTAL + "1,2,3\n", 13),
        (CLEAN.replace("b\n", "b\n" + TOTAL), 2),
        (CLEAN + "5," + TOTAL.partition(",")[2], 12),  # One column has its mean, say.
        (NAMED, 12),
    ],
)
def test_a_row_of_totals_is_refused_by_its_line_before_any_job(tmp_path, content, line):
    drop = ["name"] if content is NAMED else []
    with pytest.raises(UserError, match=f"line {line}: this row is the total"):
        read(tmp_path, content, drop=drop)
    with pytest.raises(UserError, match="is the total"):
        regression.check(tmp_path / "mine.csv", regression.Reading("y", drop=drop))


def test_small_integers_that_add_up_by_chance_are_no_total(tmp_path):
    assert len(read(tmp_path, "a,y\n" + "1,1\n-1,-1\n" * 5 + "1,1\n1,1\n").y) == 12
