"""Calls a function in a process of its own, so that no state passes from one run to the next."""

import atexit
import fcntl
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from overparam.environment import exit_with_parent
from overparam.errors import OptimizerError, UserError
from overparam.lab.isolation.guard import InputError
from overparam.lab.keys import user_code
from overparam.store.reach import is_ours
from overparam.store.tracker import StartAgain

T = TypeVar("T")


def can_fork() -> bool:
    """Whether a fork would work. CUDA and OpenMP's threads do not survive one."""
    torch = sys.modules.get("torch")
    in_use = torch and (torch.cuda.is_initialized() or torch.get_num_threads() > 1)
    return sys.platform == "linux" and not in_use


def in_subprocess(call: Callable[[], T], what: str, *, fork: bool) -> T:
    """The result of `call`, from a fork of this process or else from a new interpreter."""
    context: Any = multiprocessing.get_context("fork" if fork else "spawn")
    method = multiprocessing.get_start_method(allow_none=True) if fork else None
    receiver, sender = context.Pipe(duplex=False)
    view = None if fork else user_code.view()
    process = context.Process(target=_serve, args=(call, sender, method, view))
    with _positions_kept(), receiver:
        process.start()
        sender.close()
        try:
            result, error, libraries = receiver.recv()
        except EOFError:
            process.join()
            raise UserError(f"{what} ended without a result: {_cause(process.exitcode)}.") from None
        except BaseException:
            process.kill()
            raise
        process.join()
        process.close()
    if error:
        raise error
    for name in libraries if fork else ():  # So that the next fork need not import them again.
        with suppress(Exception):
            import_module(name)
    return result


def _serve(call: Callable[[], Any], sender: Connection, method: str | None, view: Any) -> None:
    exit_with_parent()
    multiprocessing.set_start_method(method, force=True)  # The user's workers are their choice.
    if view:
        user_code.adopt(*view)
    else:
        atexit._clear()  # A fork has its parent's.
    count, result = len(sys.modules), None
    failure: BaseException | None = None
    try:
        result = call()
    except (OptimizerError, InputError) as error:
        failure = type(error)(str(error))
    except (UserError, OSError) as error:
        failure = UserError(str(error))
    except (KeyboardInterrupt, StartAgain) as interruption:
        failure = interruption
    except Exception:
        failure = RuntimeError(traceback.format_exc())
    new = list(sys.modules)[count:] if len(sys.modules) > count else []
    sender.send((result, failure, [name for name in new if is_ours(name)]))


def end_as_a_script() -> None:
    """Closes pools and calls exit handlers. multiprocessing would wait for idle workers instead."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()


@contextmanager
def _positions_kept() -> Iterator[None]:
    """Restores the position in each open file, which a fork shares and may have moved."""
    positions = {}
    for descriptor in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
        with suppress(OSError):
            if not fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR):
                positions[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
    try:
        yield
    finally:
        for descriptor, position in positions.items():
            os.lseek(descriptor, position, os.SEEK_SET)


def _cause(status: int) -> str:
    if status >= 0:
        return f"its process exited with status {status}"
    hint = ", perhaps for lack of memory" if -status == signal.SIGKILL else ""
    return f"its process got {signal.Signals(-status).name}{hint}"
