"""Downloads what `data_dir` lacks."""

import gzip
import hashlib
import re
import sys
import time
import zlib
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from http import HTTPStatus
from pathlib import Path

import requests
from filelock import FileLock, Timeout
from tqdm import tqdm
from urllib3.exceptions import HTTPError as TransferError

from overparam.datasets.catalog import Dataset
from overparam.datasets.files import how_to_supply, missing
from overparam.errors import UserError, refuse_dangling_links

PAUSES = (1, 2, 4, 8)  # Seconds before each new try. A try that gets further is not counted.
TIMEOUT = 30
SECONDS_BETWEEN_REPORTS = 10
CHUNK = 2**14
PASSING = (408, 429, 500, 502, 503, 504)  # Statuses that another try may not meet.


def download(dataset: Dataset, data_dir: Path, mirrors: Sequence[str]) -> None:
    """Tries each mirror in turn. Only an archive with the published checksum gets its name."""
    archives = {file.archive: file.archive_sha256 for file in missing(dataset, data_dir)}
    if archives and mirrors:
        print(
            f"{how_to_supply(dataset, data_dir)} Downloading it now, which can be slow. To use a "
            "copy instead, stop with Ctrl-C; what has arrived is kept.",
            file=sys.stderr,
        )
    for archive, checksum in archives.items():
        failures = []
        for mirror in mirrors:
            url = f"{mirror.rstrip('/')}/{archive}"
            if not (cause := _fetch(url, data_dir / archive, checksum)):
                break
            failures.append(f"\n  {url}: {cause}")
        else:
            outcome = "The download failed:" if mirrors else "Downloads are off: mirrors is empty."
            raise UserError(f"{how_to_supply(dataset, data_dir)} {outcome}{''.join(failures)}")


def _fetch(url: str, path: Path, checksum: str) -> str:
    """Why `url` did not give the file, or "". A broken transfer is kept, for the next to resume."""
    part = path.with_name(f".{path.name}.part")
    refuse_dangling_links(path.parent)
    path.parent.mkdir(parents=True, exist_ok=True)
    with _lock(path):
        pauses, furthest, resumed = list(PAUSES), _size(part), _size(part) > 0
        while not path.exists():
            before = _size(part)
            try:
                complete = _transfer(url, part)
                if complete is not False and _verified(part, checksum):
                    part.replace(path)
                    break
                if not complete and _size(part) <= before:
                    raise requests.ConnectionError("the reply held nothing new")
            except (requests.RequestException, TransferError) as error:
                cause = f"{type(error).__name__}: {str(error)[:100]}"
                response = getattr(error, "response", None)
                refused = response is not None and response.status_code not in PASSING
                if _size(part) > furthest:
                    pauses, furthest = list(PAUSES), _size(part)
                if refused or isinstance(error, ValueError) or not pauses:
                    return cause
                print(f"{url}: {cause}. Trying again.", file=sys.stderr)
                time.sleep(pauses.pop(0))
                resumed = _size(part) > 0
                continue
            if complete:
                part.unlink()
                if not (resumed and pauses):  # The earlier bytes may be what was wrong.
                    return "what it sent does not match the published checksum"
                pauses.pop(0)
                resumed = False
    return ""


def _lock(path: Path) -> AbstractContextManager[object]:
    lock = FileLock(path.with_name(f".{path.name}.lock"))
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another process, which downloads {path}", file=sys.stderr)
        return lock.acquire()


def _transfer(url: str, part: Path) -> bool | None:
    """Adds one reply to `part`, as it was sent. Says whether the file is whole, if that is told."""
    have = _size(part)
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT) as response:
        if have and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return True
        response.raise_for_status()
        start, total, length = 0, 0, int(response.headers.get("Content-Length", 0))
        if partial := response.status_code == HTTPStatus.PARTIAL_CONTENT:
            start, total = _content_range(response.headers.get("Content-Range", ""), have)
        progress = _Progress(url, start, total or (length and start + length))
        with part.open("r+b" if start else "wb") as stream:
            stream.seek(start)
            # Some servers name a .gz file's own compression as the reply's Content-Encoding.
            for chunk in response.raw.stream(CHUNK, decode_content=False):
                progress.add(stream.write(chunk))
        progress.show()
    if partial:
        return total <= _size(part) if total else None
    return True


class _Progress:
    """Prints whole lines, because a job shares the terminal and its log with others."""

    def __init__(self, url: str, start: int, end: int) -> None:
        self._url, self._start, self._done, self._end = url, start, start, end
        self._began = self._shown = time.monotonic()

    def add(self, count: int) -> None:
        self._done += count
        if time.monotonic() - self._shown >= SECONDS_BETWEEN_REPORTS:
            self.show()

    def show(self) -> None:
        self._shown = time.monotonic()
        line = tqdm.format_meter(
            self._done,
            self._end,
            self._shown - self._began,
            prefix=self._url,
            unit="B",
            unit_scale=True,
            initial=self._start,
        )
        print(line, file=sys.stderr)


def _content_range(header: str, have: int) -> tuple[int, int]:
    """Where a partial reply starts, and the whole file's size, or 0 if that is not told."""
    found = re.match(r"bytes (\d+)-\d+/(\d*)", header)
    start, total = (int(found[1]), int(found[2] or 0)) if found else (have, 0)
    if start > have:
        raise requests.ConnectionError(f"the reply starts at byte {start}, not at {have}")
    return start, total


def _verified(part: Path, checksum: str) -> bool:
    """Whether `part` is the file. If a server has compressed that once more, it is unpacked."""
    with part.open("rb") as stream:
        if hashlib.file_digest(stream, "sha256").hexdigest() == checksum:
            return True
    with suppress(gzip.BadGzipFile, EOFError, zlib.error), gzip.open(part) as unpacked:
        if hashlib.file_digest(unpacked, "sha256").hexdigest() == checksum:
            part.write_bytes(gzip.decompress(part.read_bytes()))
            return True
    return False


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
