"""The exhibit on a user's own problem, and its one run."""

from collections.abc import Iterator

from overparam.store.runs import Experiment, Run
from overparam.studies.custom.settings import Settings
from overparam.studies.exhibit import Exhibit, Outcome
from overparam.studies.sources import file_data, user_file

OWN_PROBLEM = Experiment("own_problem", "overparam.studies.custom.train:own_problem")
MINIBATCH = {"method", "step_size", "momentum", "batch_fraction", "steps", "runs"}


def custom(settings: Settings) -> Iterator[Run]:
    s = settings.custom
    if s.path is None:
        return
    from overparam.datasets.regression import Reading, check  # pandas is slow to import.

    path, reading = user_file("custom.path", s.path), s.model_dump(include=set(Reading._fields))
    n, d = check(path, Reading(**reading))
    others = s.model_dump(exclude={"path", *reading, *MINIBATCH})
    yield Run(
        OWN_PROBLEM,
        f"Both papers' tools on {path.name}",
        others | {"reading": reading, "minibatch": s.model_dump(include=MINIBATCH)},
        file_data("custom", path.name, path),
        seconds=60,
        memory={
            "custom.path": 80 * n * d + 40 * min(n, 4096) ** 2,
            "custom.runs and .steps": s.runs * (40 * (n + d) + 200 * s.steps) + 1500 * s.steps,
            "custom.ridge_runs": 1000 * s.ridge_runs,
        },
    )


EXHIBITS = [
    Exhibit(
        "custom",
        "Your own regression problem",
        custom,
        ("custom",),
        draw="overparam.studies.custom.plots:custom",
        outcome=Outcome("loss", at=("step",)),
        by_default=False,
    )
]
