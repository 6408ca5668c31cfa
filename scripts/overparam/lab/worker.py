"""The main module of a run, which multiprocessing executes in each worker that it starts anew.

So a worker has the study as its run has it, and what it reads counts as the run's.
"""

import json
import multiprocessing
import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any

from overparam.lab.importing import import_study
from overparam.store import reads, watching
from overparam.store.randomness import seed_everything
from overparam.store.user_code import adopt, folders, starting_path, track

RUN = "OVERPARAM_RUN"


def welcome_workers(study: str, seed: Any) -> None:
    """Prepares the process of a run for the workers that it may start."""
    os.environ[RUN] = json.dumps([study, track(study).digest, seed, str(Path.cwd()), starting_path])
    sys.path += folders()
    sys.modules["__main__"] = module_from_spec(ModuleSpec("overparam.lab.worker", None))


def _start(study: str, digest: str, seed: Any, folder: str, path: list[str]) -> None:
    here = Path.cwd()
    os.chdir(folder)
    adopt(path, {})
    import_study(study)
    if track(study).digest != digest:  # An edit since the run began, so it must not be kept.
        watching.replay([(reads.CODE, f"{study}.py", "edited")])
    os.chdir(here)
    seed_everything("worker", seed, multiprocessing.current_process().name)


if __name__ == "__mp_main__":
    _start(*json.loads(os.environ[RUN]))
