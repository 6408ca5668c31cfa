"""The data sets, for trying a run's function outside a build."""

from pathlib import Path
from pkgutil import resolve_name

import torch

from overparam.datasets.catalog import DATASETS
from overparam.datasets.download import download
from overparam.datasets.files import read_verified
from overparam.datasets.images import Images
from overparam.numerics.arguments import require
from overparam.settings.merge import shipped


def load_data(name: str, data_dir: str | Path = "data") -> Images:
    """What a run gets as `data`: "mnist", "cifar10" or "mnist_5k", as tensors.

    Files that `data_dir` lacks are downloaded, and all are checked against the published sums.
    """
    require(name in DATASETS, f"name must be one of {', '.join(DATASETS)}, not {name!r}")
    download(
        dataset := DATASETS[name],
        folder := Path(data_dir).expanduser(),
        shipped("paper")["mirrors"],
    )
    images = resolve_name(dataset.decoder)(read_verified(dataset, folder))
    return Images(*map(torch.from_numpy, images))  # type: ignore[arg-type]
