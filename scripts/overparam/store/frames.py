"""Parquet files with a format version and checksums."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from overparam.errors import UserError
from overparam.store.atomic import replacing
from overparam.store.formats import FORMAT_VERSION, refuse_newer
from overparam.store.runs import Run

if TYPE_CHECKING:
    import pandas as pd


class DamagedFile(UserError):
    """A stored file that cannot be trusted."""


def write_frame(frame: "pd.DataFrame", path: Path) -> None:
    """Stores `frame` atomically."""
    table = pa.Table.from_pandas(
        frame.assign(format_version=FORMAT_VERSION), preserve_index=False, nthreads=1
    )
    with replacing(path) as stream:
        pq.write_table(table, stream, compression="zstd", write_page_checksum=True)


def read_frame(path: Path, key: str | None = None) -> "pd.DataFrame":
    """Reads a stored frame, refusing a damaged file, a newer format or another run than `key`."""
    return _verified(path, key).to_pandas(use_threads=False)


def is_intact(path: Path, key: str) -> bool:
    """Whether the run `key` is stored, whole, at `path`."""
    try:
        _verified(path, key)
    except (DamagedFile, FileNotFoundError):
        return False
    return True


def take_in(run: Run) -> bool:
    """Whether the run is stored, once a portable result has been turned into parquet."""
    if run.portable.exists() and not run.path.exists():
        import pandas as pd

        try:
            stored = json.loads(run.portable.read_bytes())
            refuse_newer(stored["format_version"], run.portable)
            write_frame(pd.DataFrame(stored["rows"]).assign(**stored["provenance"]), run.path)
        except (ValueError, KeyError) as error:
            raise DamagedFile(f"{run.portable} is damaged ({error}). Copy it again.") from error
    return run.path.exists()


def _verified(path: Path, key: str | None) -> pa.Table:
    content = pa.BufferReader(path.read_bytes())
    try:
        table = pq.ParquetFile(content, page_checksum_verification=True).read(use_threads=False)
        refuse_newer(max(table["format_version"].to_pylist(), default=1), path)
        if key and set(table["run_key"].to_pylist()) != {key}:
            raise DamagedFile(f"{path} holds another run than its name says.")
    except (OSError, ValueError, KeyError, pa.ArrowException) as error:
        raise DamagedFile(f"{path} is damaged ({error}).") from error
    return table
