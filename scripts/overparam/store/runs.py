"""A run, and the key that names its result."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from overparam.lab.keys import lookups
from overparam.lab.keys.inputs import Inputs, named
from overparam.lab.keys.user_code import track
from overparam.store.arguments import decoded, strings_in
from overparam.store.code import code_digest, digest
from overparam.store.locations import RUNS

SAME_NUMBERS = Path(__file__).with_name("same_numbers.csv")
DECODERS = "overparam.datasets.images"
IDLE_MEGABYTES = 700  # Python, torch and pandas.


class Experiment(NamedTuple):
    """A kind of run. Its "module:function" takes the settings as keywords, and returns rows.

    The function may also take `data`, `device`, and a `tracker` for checkpoints.
    """

    name: str
    function: str
    uses_gpu: bool = False

    @classmethod
    def of(cls, study: str | None, name: str, *, uses_gpu: bool = False) -> "Experiment":
        """The function of that `name` in the train.py of the package `study`."""
        return cls(name, f"{study}.train:{name}", uses_gpu)


@dataclass(frozen=True)
class Data:
    """What a run reads: a data set of the catalogue, or a user's file at `path`.

    `stand_in` says, where it is not empty, what other data this replaces. Claims are judged on
    such data only if it is `alike`.
    """

    name: str
    label: str
    checksum: str
    stand_in: str = ""
    path: Path | None = None
    megabytes: int = 0
    alike: bool = False


@dataclass(frozen=True)
class Run:
    """One call of an experiment. Its key digests the code, the settings, the data and the inputs.

    `says` describes it to a reader. `seconds` on one core and `memory` are estimates; the latter
    maps the settings that decide some arrays' size to their bytes. `columns` are added to the run's
    rows in an exhibit. `rounded` maps a setting to the value asked for and the one that runs.
    `named` has the inputs that a study's code names. In a `sensitive` run, rounding can grow until
    two processors give other numbers. A run that is taken from the record is in `recorded`.
    """

    experiment: Experiment
    says: str
    settings: dict[str, Any]
    data: Data | None = None
    seconds: float = 0.1
    memory: Mapping[str, float] = field(default_factory=dict)
    columns: dict[str, Any] = field(default_factory=dict)
    rounded: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    named: Inputs = field(default_factory=dict)
    sensitive: bool = False
    recorded: Path | None = None

    def labelled(self, remark: str = "", /, **columns: Any) -> "Run":
        """The same run, with a remark after its description and with more columns."""
        says = f"{self.says}, {remark}" if remark else self.says
        return replace(self, says=says, columns=self.columns | columns)

    @property
    def megabytes(self) -> int:
        arrays = round(sum(self.memory.values()) / 1e6)
        return IDLE_MEGABYTES + (self.data.megabytes if self.data else 0) + arrays

    @property
    def references(self) -> list[str]:
        """The code behind the run: its experiment's, and that which decodes its data."""
        decoders = [DECODERS] if self.data and not self.data.path else []
        return [self.experiment.function, *decoders]

    @cached_property
    def own_code(self) -> str:
        """The digest of that code as it is today."""
        return code_digest(*self.references)

    @property
    def code(self) -> str:
        """The digest of its code, as its key has it."""
        return earliest_code(self.own_code)

    @cached_property
    def key(self) -> str:
        """The digest of everything that decides the run's numbers."""
        data = self.data and [self.data.name, self.data.checksum]
        inputs = [self.inputs] if self.users_module else []
        key = digest([self.experiment.name, self.settings, data, self.code, *inputs])
        while inputs and (news := lookups.outdated(RUNS / self.experiment.name / f"{key}.lookups")):
            key = digest([key, news])  # The run of that key found something else than it would now.
        return key

    @cached_property
    def inputs(self) -> Inputs:
        """What the user's code may read in this run: what it names, and what its arguments do."""
        plugin = self.settings.get("plugin")
        arguments = decoded((plugin or self.settings)["arguments"])
        given = strings_in([v for name, v in arguments.items() if plugin or name != "data"])
        return self.named | named([*given, *(track(self.users_module).strings if plugin else ())])

    @cached_property
    def path(self) -> Path:
        """Where the result is stored, below the working folder unless it is recorded."""
        return self.recorded or RUNS / self.experiment.name / f"{self.key}.parquet"

    @property
    def is_stored(self) -> bool:
        return self.path.exists() or self.portable.exists()

    @property
    def checkpoint(self) -> Path:
        return self.path.with_suffix(".checkpoint")

    @property
    def lookups(self) -> Path:
        """Where a run of a user's code notes what it has looked for beyond its inputs."""
        return self.path.with_suffix(".lookups")

    @property
    def users_module(self) -> str:
        return users_module(self.settings)

    @property
    def folder(self) -> Path:
        """Where a run of a user's code works, and leaves the files that it writes."""
        return self.path.with_suffix(".files")

    @property
    def failure(self) -> Path:
        """Where a run that an added optimiser could not finish leaves the cause."""
        return self.path.with_suffix(".error")

    @property
    def portable(self) -> Path:
        """The result as JSON, from a machine that could write no parquet."""
        return self.path.with_suffix(".json")


def users_module(settings: Mapping[str, Any]) -> str:
    """The top-level module of the study or the added optimiser in a run's settings, or ""."""
    name: str = (settings.get("plugin") or {}).get("class", "")
    if name.startswith(("torch.optim.", "overparam.")):
        return ""
    return settings.get("study") or name.partition(":")[0].partition(".")[0]


def earliest_code(code: str) -> str:
    """The digest of the earliest code that gives the same numbers as that of this digest."""
    return _earliest().get(code, code)


@cache
def _earliest() -> dict[str, str]:
    with SAME_NUMBERS.open(encoding="utf-8") as stream:
        return {row["code"]: row["earliest"] for row in csv.DictReader(stream)}
