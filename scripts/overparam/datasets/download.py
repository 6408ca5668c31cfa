"""Downloads what `data_dir` lacks."""

import sys
from collections.abc import Sequence
from pathlib import Path

import pooch

from overparam.datasets.catalog import Dataset
from overparam.datasets.files import how_to_supply, missing
from overparam.errors import UserError


def download(dataset: Dataset, data_dir: Path, mirrors: Sequence[str]) -> None:
    """Tries each mirror in turn. Only an archive with the published checksum is kept."""
    pooch.get_logger().setLevel("WARNING")
    archives = {file.archive: file.archive_sha256 for file in missing(dataset, data_dir)}
    for archive, checksum in archives.items():
        failures = []
        for mirror in mirrors:
            url = f"{mirror.rstrip('/')}/{archive}"
            print(f"Trying {url}", file=sys.stderr)
            try:
                pooch.retrieve(url, f"sha256:{checksum}", archive, data_dir, progressbar=True)
                break
            except (OSError, ValueError) as error:
                failures.append(f"\n  {url}: {_cause(error)}")
        else:
            outcome = "The download failed:" if mirrors else "Downloads are off: mirrors is empty."
            raise UserError(f"{how_to_supply(dataset, data_dir)} {outcome}{''.join(failures)}")


def _cause(error: Exception) -> str:
    if "hash of downloaded file" in str(error):
        return "what it sent does not match the published checksum"
    return f"{type(error).__name__}: {str(error)[:100]}"
