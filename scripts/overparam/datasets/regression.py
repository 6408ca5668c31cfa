"""A user's regression problem, from an .npz or a CSV file."""

import csv
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from overparam.datasets import npz
from overparam.errors import UserError

# Together these keep the dense matrices of the analysis under 4 GB.
MAX_CELLS = 25_000_000
MAX_FEATURES = 3_000
MAX_ROWS = 1_000_000
MIN_ROWS = 8
DELIMITERS = ",;\t|"

Matrix = NDArray[np.float64]


def check(path: Path, target: str) -> None:
    """Refuses a wrong shape, a missing column or too large a file, without parsing the values."""
    if _is_npz(path):
        X, y = npz.header(path, "X").shape, npz.header(path, target).shape
        if len(X) != 2 or y not in ((X[0],), (X[0], 1)):
            raise UserError(
                f"{path}: X must have the shape (rows, features) and {target} (rows,), "
                f"but they have {X} and {y}."
            )
        _check_size(path, *X)
        return
    lines = _lines(path)
    features = len(_header(path, lines, target)[1]) - 1
    rows = 0
    for rows, _ in enumerate(lines, 1):
        if _too_large(rows, features):
            break
    _check_size(path, rows, features)


def read(path: Path, target: str, decimal: str = ".") -> tuple[Matrix, Matrix]:
    """The features, as rows, and the target. Every value is a finite number."""
    check(path, target)
    if not _is_npz(path):
        return _read_csv(path, target, decimal)
    X, y = (npz.leading_rows(path, name, MAX_CELLS).astype(np.float64) for name in ("X", target))
    for name, values in (("X", X), (target, y)):
        if not np.isfinite(values).all():
            where = np.argwhere(~np.isfinite(values))[0].tolist()
            raise UserError(
                f"{path}: {name}{where} is {values[tuple(where)]}, not a finite number."
            )
    return X, y.ravel()


def _is_npz(path: Path) -> bool:
    return path.suffix.lower() == ".npz"


def _too_large(rows: int, features: int) -> bool:
    return rows * features > MAX_CELLS or features > MAX_FEATURES or rows > MAX_ROWS


def _check_size(path: Path, rows: int, features: int) -> None:
    if _too_large(rows, features):
        raise UserError(
            f"{path} is too large for the 4 GB that a job may use: the limit is {MAX_FEATURES:,} "
            f"features, {MAX_ROWS:,} rows and {MAX_CELLS:,} cells. Pass a sample of it."
        )
    if rows < MIN_ROWS or features < 1:
        raise UserError(
            f"{path} has {rows} rows and {features} features. "
            f"It needs at least {MIN_ROWS} rows and 1 feature."
        )


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    try:
        with path.open(encoding="utf-8-sig") as stream:
            for number, line in enumerate(stream, 1):
                if line.strip(f'{DELIMITERS} "\n'):
                    yield number, line
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as CSV UTF-8, or as .npz.") from error


def _cells(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _header(path: Path, lines: Iterator[tuple[int, str]], target: str) -> tuple[str, list[str]]:
    """The delimiter and the column names: those of the first line that names the target."""
    first: list[str] = []
    for _, line in lines:
        splits = {delimiter: _cells(line, delimiter) for delimiter in DELIMITERS}
        first = first or max(splits.values(), key=len)
        for delimiter, names in splits.items():
            if names.count(target) > 1:
                raise UserError(f"{path} has more than one column named {target!r}.")
            if target in names:
                return delimiter, names
        if all(character in f"0123456789eE+-. \n{DELIMITERS}" for character in line):
            break  # The values have begun.
    shown = ", ".join(map(repr, first[:12])) or "nothing"
    raise UserError(
        f"{path} has no column named {target!r} (custom.target). It starts with {shown}."
    )


def _read_csv(path: Path, target: str, decimal: str) -> tuple[Matrix, Matrix]:
    lines = _lines(path)
    delimiter, names = _header(path, lines, target)
    named = [index for index, name in enumerate(names) if name]  # pandas leaves its index unnamed.
    rows = []
    for number, line in lines:
        cells = _cells(line, delimiter)
        if len(cells) <= named[-1] or any(cells[len(names) :]):
            raise UserError(f"{path}, line {number}: {len(cells)} cells for {len(names)} columns.")
        row = np.array([_number(cells[index], decimal) for index in named])
        if not np.isfinite(row).all():
            index = named[np.isfinite(row).argmin()]
            place = f"{path}, line {number}, column {names[index]!r}"
            raise UserError(f"{place}: {_complaint(cells[index], decimal)}")
        rows.append(row)
    table, column = np.array(rows), named.index(names.index(target))
    return np.delete(table, column, axis=1), table[:, column]


def _number(cell: str, decimal: str) -> float:
    try:
        return math.nan if decimal != "." and "." in cell else float(cell.replace(decimal, "."))
    except ValueError:
        return math.nan


def _complaint(cell: str, decimal: str) -> str:
    other = "," if decimal == "." else "."
    if not cell:
        return "the cell is empty."
    if math.isfinite(_number(cell, other)):
        return (
            f"{cell!r} is not a number. If {other!r} is its decimal mark, set custom.decimal to it."
        )
    return f"{cell!r} is not a finite number."
