"""The main module of a run, which multiprocessing executes in each worker that it starts anew.

So a worker has the study as its run has it, even if the files have been edited since.
"""

import multiprocessing
import os
import pickle
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from typing import Any

from overparam.lab.isolation.guard import variables_restored
from overparam.lab.keys import user_code
from overparam.lab.state.randomness import seed_everything

RUN = "OVERPARAM_RUN"  # The variable that names a file with the run's code.


@contextmanager
def welcoming_workers(study: str, seed: Any) -> Iterator[None]:
    """Prepares the process of a study's run for the workers that it may start."""
    sys.path += user_code.folders()
    sys.modules["__main__"] = module_from_spec(ModuleSpec("overparam.lab.isolation.worker", None))
    with tempfile.NamedTemporaryFile() as told, variables_restored():
        pickle.dump((study, seed, user_code.view()), told)
        told.flush()
        os.environ[RUN] = told.name
        yield


def _start(study: str, seed: Any, view: Any) -> None:
    from overparam.lab.loading.study import import_study  # It needs pandas, which a job may lack.

    user_code.adopt(*view)
    import_study(study)
    seed_everything("worker", seed, multiprocessing.current_process().name)


if __name__ == "__mp_main__":
    with open(os.environ[RUN], "rb") as stream:  # noqa: PTH123
        _start(*pickle.load(stream))
