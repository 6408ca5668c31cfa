"""Finds the header of a CSV file or its like. pandas does the parsing."""

import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.io.common import get_handle  # type: ignore[import-not-found]

from overparam.errors import UserError

DELIMITERS = (",", ";", "\t", "|", r"\s+")
HEAD = 100  # The header is among this many rows.
SPARE = 64  # Cells that a row may have beyond the header's, if they are empty.
CELLS_AT_ONCE = 1_000_000
UNREADABLE = (  # What the parser and the decompressors raise.
    ValueError,
    EOFError,
    OSError,
    RuntimeError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


class Header(NamedTuple):
    """The columns' names, "" where one has none, and the row that holds them."""

    delimiter: str
    row: int
    names: list[str]
    extra_lines: int  # Line breaks inside its cells.


def matches(name: str, names: Sequence[str]) -> list[int]:
    """Where `name` is among `names`: exactly, or else in any letter case."""
    name = " ".join(name.split())
    exact = [i for i, other in enumerate(names) if other == name]
    return exact or [i for i, other in enumerate(names) if other.casefold() == name.casefold()]


def find_header(path: Path, target: str, most_columns: int) -> Header:
    """The row that names `target`, above the first row of numbers, and the delimiter that fits."""
    found: list[tuple[bool, bool, Header]] = []
    first: list[str] = []
    for delimiter in DELIMITERS:
        rows = _head(path, delimiter, most_columns + SPARE)
        if any(row[0].lower().startswith(("@relation ", "@relation\t")) for row in rows if row):
            raise UserError(f"{path} is an ARFF file, not a CSV file. Save it as CSV, or as .npz.")
        first = max(first, next(filter(None, rows), []), key=len)
        for index, cells in enumerate(rows):
            below = [row for row in rows[index + 1 :] if row]
            names = _names(cells, below, target)
            if matches(target, names) and not _is_data(names, target):
                header = Header(delimiter, index, names, "".join(cells).count("\n"))
                fits = len(names) > 1 and bool(below) and len(below[0]) == len(names)
                found.append((fits and any(_numbers(below[0]).notna()), target in names, header))
            if cells and _numbers(cells).notna().all():
                break
        if any(fits and exact for fits, exact, _ in found):
            break
    if found:
        return max(found, key=lambda candidate: candidate[:2])[2]
    if len(first) > most_columns:
        raise UserError(f"{path} has too many columns: the limit is {most_columns:,} features.")
    if first and _numbers(first).notna().all() and not _counts_up(first):
        raise UserError(f"{path} has no header: its first row is numbers. Add a row of names.")
    shown = ", ".join(map(repr, first[:12])) or "nothing"
    raise UserError(f"{path} has no column named {target!r} (the target). It starts with {shown}.")


def cells_below(path: Path, header: Header, rows: int | None = None) -> Iterator[pd.DataFrame]:
    """The rows that are not blank, as stripped text, indexed by their line's number."""
    width = len(header.names)
    with _parsing(path):
        size = max(HEAD, CELLS_AT_ONCE // (width + SPARE))
        for chunk in _read(path, header.delimiter, width + SPARE, header.row + 1, rows, size):
            cells = np.frompyfunc(str.strip, 1, 1)(chunk.to_numpy())
            filled, lines = cells != "", chunk.index + header.row + header.extra_lines + 2
            for line in lines[filled[:, width:].any(axis=1)][:1]:
                raise UserError(f"{path}, line {line}: more cells than the {width} names.")
            kept = filled.any(axis=1)
            yield pd.DataFrame(cells[kept, :width], index=lines[kept], dtype=object)


def _head(path: Path, delimiter: str, width: int) -> list[list[str]]:
    with _parsing(path):
        try:
            chunks = list(_read(path, delimiter, width, 0, HEAD, HEAD))
        except (pd.errors.ParserError, pd.errors.EmptyDataError):
            return []  # Not this delimiter.
    rows = [[cell.strip() for cell in row] for c in chunks for row in c.to_numpy().tolist()]
    return [row[: max((i + 1 for i, cell in enumerate(row) if cell), default=0)] for row in rows]


def _read(
    path: Path, delimiter: str, width: int, skip: int, rows: int | None, size: int
) -> Iterator[pd.DataFrame]:
    with (
        _opened(path) as stream,
        # This turns every kind of line end into "\n". pandas skips the wrong rows after a "\r".
        io.TextIOWrapper(stream, encoding="utf-8-sig") as text,
        pd.read_csv(
            text,
            sep=delimiter,
            names=range(width),
            index_col=False,
            skiprows=skip,
            nrows=rows,
            chunksize=size,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=delimiter != "\t",
        ) as chunks,
    ):
        yield from chunks


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed as its suffix says."""
    if path.suffix.lower() == ".zst":  # pandas would need one more package.
        with pa.input_stream(path, compression="zstd") as stream:
            yield stream
    else:
        with get_handle(path, "rb", compression="infer", is_text=False) as opened:
            yield opened.handle


@contextmanager
def _parsing(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as CSV UTF-8, or as .npz.") from error
    except UNREADABLE as error:
        raise UserError(f"{path} cannot be read: {str(error).strip()}.") from error


def _names(cells: list[str], below: list[list[str]], target: str) -> list[str]:
    """A row as names: without the "#" of numpy's savetxt, and with room for R's row names."""
    names = [" ".join(cell.split()) for cell in cells]
    widths = {len(row) for row in below}
    if names[:1] == ["#"] and widths == {len(names) - 1}:
        return names[1:]
    if names and names[0] not in ("#", target):
        names[0] = names[0].removeprefix("#").strip()
    if widths == {len(names) + 1}:
        labels = _numbers(first := [row[0] for row in below])
        numbered = (labels % 1 == 0).all() and labels.is_monotonic_increasing
        if len(set(first)) == len(first) and (numbered or labels.isna().all()):
            return ["", *names]
    return names


def _is_data(names: list[str], target: str) -> bool:
    """Whether a row that holds a number as the target is one of values. 0, 1, 2 is pandas' own."""
    return all(_numbers([target]).notna()) and not _counts_up(names)


def _counts_up(cells: list[str]) -> bool:
    steps = np.diff(_numbers(cells).dropna())
    return bool(
        (steps == 1).all() or (len(steps) > 1 and steps[0] > 0 and np.allclose(steps, steps[0]))
    )


def _numbers(cells: list[str]) -> pd.Series:
    return pd.to_numeric(pd.Series(cells, dtype=object).str.replace(",", "."), errors="coerce")
