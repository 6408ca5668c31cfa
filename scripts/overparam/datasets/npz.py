"""Reads a user's .npz file, a part at a time, and never unpickles it."""

import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from overparam.errors import UserError


class Header(NamedTuple):
    """What an array's header says."""

    shape: tuple[int, ...]
    fortran_order: bool
    dtype: np.dtype[Any]


def header(path: Path, name: str) -> Header:
    """The header of the array `name`, without reading its values."""
    with _opened(path, name) as (found, _):
        return found


def leading_rows(path: Path, name: str, rows: int) -> NDArray[Any]:
    """The first `rows` rows of the array `name`, or all of them if it has fewer."""
    with _opened(path, name) as ((shape, fortran_order, dtype), stream):
        shape = shape if fortran_order else (min(rows, shape[0]), *shape[1:])
        values = np.frombuffer(stream.read(math.prod(shape) * dtype.itemsize), dtype)
        return values.reshape(shape, order="F" if fortran_order else "C")[:rows]


def names(path: Path) -> list[str]:
    """The arrays that the file holds."""
    with _archive(path) as archive:
        return [member.removesuffix(".npy") for member in archive.namelist()]


def fingerprint(path: Path) -> list[tuple[str, int, int]]:
    """Each array's name, size and CRC, from the archive's index, so that size costs no time."""
    with zipfile.ZipFile(path) as archive:
        return sorted((item.filename, item.file_size, item.CRC) for item in archive.infolist())


@contextmanager
def _opened(path: Path, name: str) -> Iterator[tuple[Header, IO[bytes]]]:
    if name not in (own := names(path)):
        raise UserError(f"{path} has no array named {name!r}. It has: {', '.join(own)}.")
    with _archive(path) as archive, archive.open(f"{name}.npy") as stream:
        old = np.lib.format.read_magic(stream) == (1, 0)
        read = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
        found = Header(*read(stream))
        if found.dtype.kind not in "biuf":
            raise UserError(f"{path}: {name!r} holds {found.dtype} values, not real numbers.")
        yield found, stream


@contextmanager
def _archive(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, ValueError, KeyError, EOFError) as error:
        raise UserError(f"{path} is not a readable .npz file: {error}.") from error
