"""The exhibit on a user's own problem, and its one run."""

from collections.abc import Iterator

from overparam.store.runs import Experiment, Run
from overparam.studies.custom.settings import Settings
from overparam.studies.exhibit import Exhibit
from overparam.studies.sources import file_data, user_file

OWN_PROBLEM = Experiment("own_problem", "overparam.studies.custom.train:own_problem")
MINIBATCH = {"method", "step_size", "momentum", "batch_fraction", "steps", "runs"}


def custom(settings: Settings) -> Iterator[Run]:
    s = settings.custom
    if s.path is None:
        return
    from overparam.datasets.regression import check  # numpy is slow to import.

    check(path := user_file("custom.path", s.path), s.target)
    own = s.model_dump(exclude={"path", *MINIBATCH}) | {
        "minibatch": s.model_dump(include=MINIBATCH)
    }
    yield Run(
        OWN_PROBLEM,
        f"Both papers' tools on {path.name}",
        own,
        file_data("custom", path.name, path),
        60,
    )


EXHIBITS = [
    Exhibit(
        "custom",
        "Your own regression problem",
        custom,
        ("custom",),
        draw="overparam.studies.custom.plots:custom",
    )
]
