"""Downloads what `data_dir` lacks."""

import hashlib
import sys
import time
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path

import requests
from filelock import FileLock
from tqdm import tqdm

from overparam.datasets.catalog import Dataset
from overparam.datasets.files import how_to_supply, missing
from overparam.errors import UserError

PAUSES = (1, 2, 4, 8)  # Seconds before each new try. A try that gets further is not counted.
TIMEOUT = 30
CHUNK = 2**14
PASSING = (408, 429, 500, 502, 503, 504)  # Statuses that another try may not meet.


def download(dataset: Dataset, data_dir: Path, mirrors: Sequence[str]) -> None:
    """Tries each mirror in turn. Only an archive with the published checksum gets its name."""
    archives = {file.archive: file.archive_sha256 for file in missing(dataset, data_dir)}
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
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")):
        pauses, furthest = list(PAUSES), _size(part)
        while not path.exists():
            resumed = _size(part) > 0
            try:
                _transfer(url, part)
            except requests.RequestException as error:
                cause = f"{type(error).__name__}: {str(error)[:100]}"
                refused = error.response is not None and error.response.status_code not in PASSING
                if _size(part) > furthest:
                    pauses, furthest = list(PAUSES), _size(part)
                if refused or isinstance(error, ValueError) or not pauses:
                    return cause
                print(f"{url}: {cause}. Trying again.", file=sys.stderr)
                time.sleep(pauses.pop(0))
                continue
            with part.open("rb") as stream:
                if hashlib.file_digest(stream, "sha256").hexdigest() == checksum:
                    part.replace(path)
                    break
            part.unlink()
            if not (resumed and pauses):  # The earlier bytes may be what was wrong.
                return "what it sent does not match the published checksum"
            pauses.pop(0)
    return ""


def _transfer(url: str, part: Path) -> None:
    have = _size(part)
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT) as response:
        if have and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return
        response.raise_for_status()
        have *= response.status_code == HTTPStatus.PARTIAL_CONTENT
        total = have + int(response.headers.get("Content-Length", 0))
        bar = tqdm(desc=url, initial=have, total=total, unit="B", unit_scale=True, mininterval=2)
        with bar, part.open("ab" if have else "wb") as stream:
            for chunk in response.iter_content(CHUNK):
                bar.update(stream.write(chunk))


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
