"""Computes a user's run in a process and a folder of its own, so that it starts afresh."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from overparam.errors import OptimizerError, UserError
from overparam.jobs.compute import load
from overparam.jobs.devices import prepare
from overparam.lab.isolation.guard import InputError
from overparam.lab.isolation.own_folder import refuse_changed_originals, working_in
from overparam.lab.isolation.own_process import can_fork, end_as_a_script, in_subprocess
from overparam.lab.isolation.worker import welcoming_workers
from overparam.lab.keys.runs import UsersRun
from overparam.lab.keys.user_code import track
from overparam.lab.state.fingerprints import check_added_optimizers
from overparam.lab.state.randomness import seed_everything
from overparam.store.runs import T
from overparam.store.tracker import StartAgain
from overparam.studies.extension import users_module


def launch(run: UsersRun, call: Callable[..., T], data_dir: Path, device: str) -> T:
    """The result of `call`. The run starts again if its checkpoint does not restore it."""
    resolve_name(run.experiment.function)  # What is done here is done once for all forks.
    if (fork := device == "cpu" and can_fork()) and run.data:
        load(run.data, data_dir)
    isolated = partial(call, run, data_dir, device, partial(_isolated, run, device))
    try:
        try:
            return in_subprocess(isolated, run.says, fork=fork)
        finally:
            refuse_changed_originals(run.inputs)
    except StartAgain as cause:
        print(f"{run.says}: starting again, since {cause}", file=sys.stderr)
        run.start_anew()
        return launch(run, call, data_dir, device)
    except InputError as error:
        run.start_anew()
        if "study" in run.settings:
            raise UserError(f"{run.says}: {error}") from None
        raise OptimizerError(str(error)) from None


@contextmanager
def _isolated(run: UsersRun, device: str) -> Iterator[None]:
    """Prepares the run's process: its code, its folder and its random numbers."""
    prepare(device)
    track(users_module(run.settings))
    seed = run.settings.get("arguments", run.settings).get("seed")
    if study := run.settings.get("study"):
        from overparam.lab.loading.user_studies import imported  # It needs pandas.

        imported(study)
        seed = [run.settings["function"], run.settings["arguments"]] if seed is None else seed
    else:
        check_added_optimizers()
    resumes = run.checkpoint.exists()
    with (
        welcoming_workers(study, seed) if study else nullcontext(),
        working_in(run.folder, run.inputs, run.path.with_suffix(".lookups"), [run.checkpoint]),
    ):
        seed_everything("run" if study else "optimizer", seed)
        try:
            yield
        except UserError as error:
            if resumes and isinstance(error.__cause__, NameError):  # An earlier step had set it.
                raise StartAgain(f"its checkpoint lacks a variable: {error}") from None
            raise
        finally:
            end_as_a_script()
