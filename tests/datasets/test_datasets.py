"""Finding, verifying and downloading data sets: on made-up files, and on the real ones."""

import gzip
import hashlib
import io
import pickle
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest

from overparam.datasets import images
from overparam.datasets.binary import two_classes
from overparam.datasets.catalog import DATASETS
from overparam.datasets.download import download
from overparam.datasets.files import read_verified
from overparam.errors import UserError

RNG = np.random.default_rng(0)
RECORDS = RNG.integers(10, size=(6, 2, 3073), dtype=np.uint8)
NAMES = [file.name.removesuffix(".bin") for file in DATASETS["cifar10"].files]
BINARY = {f"cifar-10-batches-bin/{n}.bin": r.tobytes() for n, r in zip(NAMES, RECORDS, strict=True)}
PICKLED = {
    f"cifar-10-batches-py/{n}": pickle.dumps({"data": r[:, 1:], "labels": r[:, 0].tolist()}, 2)
    for n, r in zip(NAMES, RECORDS, strict=True)
}
IDX = {file.name: RNG.bytes(500) for file in DATASETS["mnist"].files}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def packed(files):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return gzip.compress(stream.getvalue(), mtime=0)


ARCHIVE = packed(BINARY)
CIFAR = replace(
    DATASETS["cifar10"],
    files=tuple(
        replace(
            f,
            sha256=sha256(b),
            pickle_md5=hashlib.md5(p).hexdigest(),
            archive_sha256=sha256(ARCHIVE),
        )
        for f, b, p in zip(
            DATASETS["cifar10"].files, BINARY.values(), PICKLED.values(), strict=True
        )
    ),
)
MNIST = replace(
    DATASETS["mnist"],
    files=tuple(replace(f, sha256=sha256(IDX[f.name])) for f in DATASETS["mnist"].files),
)


def folder_of(files, tmp_path):
    folder = tmp_path / 'mes données; l\'"été"'
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize(
    "files",
    [
        BINARY,
        PICKLED,
        {"cifar-10-binary.tar.gz": ARCHIVE},
        {"cifar-10-python.tar.gz": packed(PICKLED)},
        {Path(n).name: c for n, c in BINARY.items()},
    ],
    ids=["binary", "torchvision", "archive", "python archive", "loose"],
)
def test_every_layout_of_cifar_gives_the_same_images(files, tmp_path):
    found = images.cifar10(read_verified(CIFAR, folder_of(files, tmp_path)))
    assert found.train_labels.tolist() == RECORDS[:5, :, 0].ravel().tolist()
    assert np.array_equal(found.test_images, RECORDS[5, :, 1:].reshape(2, 3, 32, 32))


@pytest.mark.parametrize(
    "pattern", ["{}", "{}.gz", "MNIST/raw/{}", "MNIST/raw/{}.gz", "mnist/{}.gz"]
)
@pytest.mark.parametrize("separator", ["-idx", ".idx"])
def test_every_layout_of_mnist_is_found(pattern, separator, tmp_path):
    zipped = pattern.endswith(".gz")
    files = {
        pattern.format(n if zipped else n.replace("-idx", separator)): gzip.compress(c)
        if zipped
        else c
        for n, c in IDX.items()
    }
    assert read_verified(MNIST, folder_of(files, tmp_path)) == list(IDX.values())


class Trap:
    def __reduce__(self):
        return pytest.fail, ("an unverified file was unpickled",)


@pytest.mark.parametrize(
    ("files", "name"),
    [
        (BINARY | {"cifar-10-batches-bin/test_batch.bin": b"\0" * 3073}, "test_batch.bin"),
        (PICKLED | {"cifar-10-batches-py/data_batch_2": pickle.dumps(Trap())}, "data_batch_2"),
        ({"cifar-10-binary.tar.gz": ARCHIVE[:-900]}, "cifar-10-binary.tar.gz"),
    ],
)
def test_a_damaged_file_is_refused_by_name(files, name, tmp_path):
    with pytest.raises(UserError, match=f"{name} is damaged"):
        images.cifar10(read_verified(CIFAR, folder_of(files, tmp_path)))


def test_missing_data_stops_the_workflow_with_what_to_put_where(project):
    output = project.snakemake("fig_5_1", fails=True, data="full", data_dir="my data")
    assert "CIFAR-10 is missing from my data. Put cifar-10-binary.tar.gz" in output.last_screen
    assert "Traceback" not in output


class Mirrors(BaseHTTPRequestHandler):
    """`flaky` sends 2,000 bytes at a time, `busy` fails twice, and `cut` never gets further."""

    def do_GET(self):
        kind, asked = self.path.split("/")[1], self.server.asked
        asked.append(start := int(self.headers.get("Range", "bytes=0-")[6:-1]))
        if kind in ("labelling", "compressing"):
            body = ARCHIVE if kind == "labelling" else gzip.compress(ARCHIVE)
            return self.reply(200, body, "Content-Encoding", "gzip")
        if kind in ("short", "endless", "overlapping"):
            if start >= len(ARCHIVE):
                return self.reply(416, b"", "Content-Range", f"bytes */{len(ARCHIVE)}")
            start = max(0, start - 100) if kind == "overlapping" else start
            body, total = ARCHIVE[start : start + 1000], "*" if kind == "endless" else len(ARCHIVE)
            span = f"bytes {start}-{start + len(body) - 1}/{total}"
            return self.reply(206, body, "Content-Range", span)
        start *= kind == "flaky"
        body = b"<html>Sign in</html>" if kind == "html" else ARCHIVE[start:]
        status = {"refusing": 403, "moved": 302, "busy": 503 if len(asked) < 3 else 200}
        self.send_response(status.get(kind, 206 if start else 200))
        self.send_header("Location", self.path.replace("moved", "good"))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: {"flaky": 2000, "cut": 500}.get(kind)])
        return None

    def reply(self, status, body, *header):
        self.send_response(status)
        self.send_header(*header)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("overparam.datasets.download.PAUSES", (0, 0))
    monkeypatch.setattr("overparam.datasets.download.CHUNK", 100)
    with HTTPServer(("127.0.0.1", 0), Mirrors) as own:
        own.asked, own.url = [], f"http://127.0.0.1:{own.server_port}"
        threading.Thread(target=own.serve_forever, args=[0.01], daemon=True).start()
        yield own
        own.shutdown()


def test_a_refusing_mirror_falls_through_and_a_redirect_is_followed(server, tmp_path):
    download(CIFAR, tmp_path / "new", [f"{server.url}/refusing/", f"{server.url}/moved"])
    assert read_verified(CIFAR, tmp_path / "new") == list(BINARY.values())


@pytest.mark.parametrize(
    ("kind", "starts"), [("flaky", list(range(0, len(ARCHIVE), 2000))), ("busy", [0, 0, 0])]
)
def test_a_broken_transfer_is_tried_again_from_where_it_broke(
    server, tmp_path, capsys, kind, starts
):
    download(CIFAR, tmp_path, [f"{server.url}/{kind}"])
    assert server.asked == starts
    assert (saved := tmp_path / "cifar-10-binary.tar.gz").read_bytes() == ARCHIVE
    (tmp_path / "ordinary").touch()
    assert saved.stat().st_mode == (tmp_path / "ordinary").stat().st_mode
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("kind", "cause"), [("html", "checksum"), ("cut", "IncompleteRead"), ("refusing", "403")]
)
def test_a_bad_download_leaves_nothing_that_blocks_the_next(server, tmp_path, kind, cause):
    with pytest.raises(UserError, match=cause):
        download(CIFAR, tmp_path, [f"{server.url}/{kind}"])
    assert not list(tmp_path.glob("[!.]*"))
    download(CIFAR, tmp_path, [f"{server.url}/good"])
    assert (tmp_path / "cifar-10-binary.tar.gz").read_bytes() == ARCHIVE


@pytest.mark.parametrize("kind", ["labelling", "compressing"])
def test_a_content_encoding_does_not_spoil_the_archive(server, tmp_path, kind):
    download(CIFAR, tmp_path, [f"{server.url}/{kind}"])
    assert (tmp_path / "cifar-10-binary.tar.gz").read_bytes() == ARCHIVE


@pytest.mark.parametrize("kind", ["short", "endless", "overlapping"])
def test_a_short_partial_reply_is_kept_and_the_rest_asked_for(server, tmp_path, kind):
    (tmp_path / ".cifar-10-binary.tar.gz.part").write_bytes(ARCHIVE[:300])
    download(CIFAR, tmp_path, [f"{server.url}/{kind}"])
    assert (tmp_path / "cifar-10-binary.tar.gz").read_bytes() == ARCHIVE
    assert server.asked == sorted(set(server.asked))
    assert server.asked[0] == 300


def test_the_bundled_digits_are_balanced_in_every_prefix():
    files = read_verified(DATASETS["mnist_5k"], Path())
    digits, padded = images.mnist_5k(files), images.cifar10_stand_in(files)
    assert np.bincount(digits.train_labels[:100]).tolist() == [10] * 10
    assert tuple(np.bincount(digits.train_labels)) == DATASETS["mnist_5k"].class_sizes
    assert np.array_equal(padded.test_images[:, 2, 2:30, 2:30], digits.test_images[:, 0])


@pytest.mark.parametrize("name", ["mnist", "cifar10"])
def test_the_real_data_sets(real_data, name):
    found = getattr(images, name)(read_verified(DATASETS[name], real_data))
    assert tuple(np.bincount(found.train_labels)) == DATASETS[name].class_sizes
    assert len(found.test_images) == len(found.test_labels) == 10000
    if name == "mnist":  # The paper's 9,943 are the 3s and 8s of the first 50,000.
        early = found.train_labels[:50000]
        y = two_classes(found.train_images, found.train_labels, [3, 8], 9943)[1]
        assert [(y > 0).sum(), (y < 0).sum()] == [(early == 3).sum(), (early == 8).sum()]
