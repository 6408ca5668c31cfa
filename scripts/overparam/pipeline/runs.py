"""A run, and the key that names its result."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from overparam.datasets.catalog import DATASETS
from overparam.pipeline.code import code_digest, digest

RUNS = Path("results/runs")


@dataclass(frozen=True)
class Data:
    """What a run reads: a data set of the catalogue, or a user's file at `path`."""

    name: str
    label: str
    checksum: str
    stand_in: bool = False
    path: Path | None = None

    @classmethod
    def named(cls, name: str) -> "Data":
        """A data set of the catalogue. Jobs refuse files that differ from its checksums."""
        dataset = DATASETS[name]
        checksum = digest([file.sha256 for file in dataset.files])
        return cls(name, dataset.label, checksum, dataset.stand_in)


@dataclass(frozen=True)
class Run:
    """One call of `experiments.<experiment>.run`.

    `seconds` on one core and `megabytes` are estimates, for scheduling. `columns` are added to the
    run's rows in an exhibit. None of the three is in the key.
    """

    experiment: str
    settings: dict[str, Any]
    data: Data | None = None
    seconds: float = 0.1
    megabytes: int = 1000
    columns: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def code(self) -> str:
        """The digest of the experiment's code, and of the code that decodes its data."""
        modules = [f"overparam.experiments.{self.experiment}"]
        if self.data and not self.data.path:
            modules.append("overparam.datasets.images")
        return code_digest(*modules)

    @cached_property
    def key(self) -> str:
        """The digest of everything that decides the run's numbers."""
        data = self.data and [self.data.name, self.data.checksum]
        return digest([self.experiment, self.settings, data, self.code])

    @cached_property
    def path(self) -> Path:
        """Where the result is stored, below the working folder."""
        return RUNS / self.experiment / f"{self.key}.parquet"

    def __str__(self) -> str:
        shown = {name: self.settings[name] for name in NAMED_BY if name in self.settings}
        parts = [self.experiment, *([self.data.name] if self.data else [])]
        return " ".join([*parts, *(f"{name}={value}" for name, value in shown.items())])


NAMED_BY = (
    *("model", "optimizer", "method", "theorem", "case", "spectrum_decay", "target_decay"),
    *("n_sgd", "size", "samples", "width", "seed"),
)
