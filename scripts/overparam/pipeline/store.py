"""Parquet files with a format version and checksums."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from overparam.errors import UserError
from overparam.pipeline.atomic import replacing
from overparam.pipeline.formats import FORMAT_VERSION, refuse_newer


class DamagedFile(UserError):
    """A stored file that cannot be trusted."""


def write_frame(frame: pd.DataFrame, path: Path) -> None:
    """Stores `frame` atomically."""
    with replacing(path) as stream:
        frame.assign(format_version=FORMAT_VERSION).to_parquet(
            stream, index=False, compression="zstd", write_page_checksum=True
        )


def read_frame(path: Path) -> pd.DataFrame:
    """Reads a stored frame, refusing a damaged file or a newer format."""
    content = pa.BufferReader(path.read_bytes())
    try:
        frame = pd.read_parquet(content, page_checksum_verification=True)
        version = int(frame["format_version"].max())
    except (OSError, ValueError, KeyError, pa.ArrowException) as error:
        raise DamagedFile(f"{path} is damaged ({error}).") from error
    refuse_newer(version, path)
    return frame
