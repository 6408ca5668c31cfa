"""The data that runs read, checked against the settings before any job starts."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from overparam.datasets.catalog import DATASETS
from overparam.errors import UserError
from overparam.pipeline.code import digest
from overparam.pipeline.runs import Data
from overparam.settings.model import Settings

BUNDLED = {"mnist": "mnist_5k", "cifar10": "cifar10_stand_in"}


def images(
    settings: Settings, name: str, key: str, needed: int, classes: Iterable[int] = range(10)
) -> Data:
    """MNIST or CIFAR-10 as the settings have it. The setting `key` asks for `needed` images."""
    dataset = DATASETS[BUNDLED[name] if settings.data == "bundled" else name]
    if needed > (available := sum(dataset.class_sizes[label] for label in classes)):
        hint = " Set data=full for more." if settings.data == "bundled" else ""
        raise UserError(
            f"{key}: must be at most {available} on {dataset.label} (got {needed}).{hint}"
        )
    return Data.named(dataset.name)


def user_file(key: str, typed: str) -> Path:
    """The file that the setting `key` names."""
    if not (path := Path(typed).expanduser()).is_file():
        raise UserError(f"{key}: there is no file {path}")
    return path


def file_data(name: str, label: str, path: Path) -> Data:
    """A file, known by its content alone."""
    if path.suffix.lower() == ".npz":
        from overparam.datasets.npz import fingerprint  # numpy is slow to import.

        return Data(name, label, digest(fingerprint(path)), path=path)
    with path.open("rb") as stream:
        return Data(name, label, hashlib.file_digest(stream, "sha256").hexdigest()[:16], path=path)
