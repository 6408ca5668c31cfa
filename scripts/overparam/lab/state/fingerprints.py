"""Hashes all that a user's objects hold, to find state that a checkpoint does not restore."""

import io
import logging
import random
import sys
import uuid
import zlib
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import torch
from torch.optim import Optimizer

from overparam.adam.adapter import Adapted
from overparam.lab.keys.user_code import tracked
from overparam.lab.state import randomness
from overparam.store.code import digest
from overparam.store.reach import is_ours
from overparam.store.tracker import StartAgain

# What torch sets on an optimiser in order to warn once.
BOOKKEEPING = ("_opt_called", "_warned_capturable_if_run_uncaptured")


class Fingerprints:
    """Gives a hash of a value and of all that it refers to. Equal ones mean equal contents."""

    def __init__(self) -> None:
        # It keeps each object, so that ids stay unique.
        self._seen: dict[int, tuple[Any, str]] = {}

    def __call__(self, value: Any) -> str:
        if isinstance(value, int | float | complex | str | None):
            return repr(value)
        if isinstance(value, tuple):
            return digest(list(map(self, value)))
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "a cycle"
            self._seen[id(value)] = value, digest([type(value).__name__, self._parts(value)])
        return self._seen[id(value)][1]

    def ignore_what_was_seen(self) -> None:
        """From now on, those objects count by their identity, whatever they hold."""
        self._seen = {key: (value, str(key)) for key, (value, _) in self._seen.items()}

    def _parts(self, value: Any) -> Any:
        try:
            if isinstance(value, Mapping):
                return sorted(map(self, value.items())), self(_attributes(value))
            return self((_content(value), _attributes(value)))
        except Exception:  # The value is the user's, and may be anything.
            return uuid.uuid4().hex  # It cannot be seen whole, so it may have changed.


def users_globals() -> dict[str, Any]:
    """The variables of all the user's own modules, as `module.name`."""
    return {
        f"{module}.{name}": value
        for module, found in list(sys.modules.items())
        if not is_ours(module) and Path(_variables(found).get("__file__") or "") in tracked
        for name, value in vars(found).items()
        if not name.startswith("__")
    }


def check_added_optimizers() -> None:
    """Has this process's run start again if a checkpoint does not restore all of its optimiser.

    The check is added from outside, because `Adapted` is part of the recorded runs' code.
    """
    save, load = Adapted.state_dict, Adapted.load_state_dict

    def fingerprint(adapted: Adapted) -> str:
        generators = random.getstate(), np.random.get_state(), randomness.entropy
        return Fingerprints()((adapted.parts[0], users_globals(), generators))

    def state_dict(self: Adapted) -> list[dict[str, Any]] | None:
        if states := save(self):
            states[0]["fingerprint"] = fingerprint(self)
        return states

    def load_state_dict(self: Adapted, states: list[dict[str, Any]]) -> None:
        expected = states[0].pop("fingerprint", None)
        load(self, states)
        if fingerprint(self) != expected:
            raise StartAgain(f"{self.kind.__name__} has state that is not in its state_dict.")

    Adapted.state_dict, Adapted.load_state_dict = state_dict, load_state_dict  # type: ignore[method-assign]


def _content(value: Any) -> Any:
    """What a value holds apart from its attributes."""
    match value:
        case bytes():
            return zlib.crc32(value)
        case torch.Tensor() if not torch.nn.parameter.is_lazy(value):
            dense = value.detach().to_dense().resolve_conj().cpu().contiguous()
            content = dense.as_strided([dense.numel()], [1]).view(torch.uint8).numpy()
            hooks = *(value._backward_hooks or ()), *(value._post_accumulate_grad_hooks or ())
            return str(value.shape), zlib.crc32(content.data), len(hooks)
        case np.ndarray() if value.dtype != object:
            return value.shape, zlib.crc32(
                np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
            )
        case list() | deque():
            return tuple(value)
        case set() | frozenset():
            return dict.fromkeys(value)
        case FunctionType() if not is_ours(value.__globals__.get("__name__", "")):
            return value.__qualname__, value.__defaults__, value.__kwdefaults__, value.__closure__
        case MethodType():
            return value.__func__, value.__self__
        case type() | FunctionType() | ModuleType():
            return value.__name__
        case io.IOBase() if not value.closed and value.readable() and value.seekable():
            with suppress(OSError):  # It fails while a loop reads the file by lines.
                return value.tell()
        case io.IOBase() | logging.Logger() | torch.nn.Module() | Optimizer():
            return None
    with suppress(Exception):  # Not everything can be pickled. A closure's cell is such a thing.
        if hasattr(value, "cell_contents"):
            return value.cell_contents
        if hasattr(value, "state_dict"):
            return value.state_dict()
        arguments, state = [*value.__reduce_ex__(4), None][1:3]
        if state is not getattr(value, "__dict__", ()):  # Otherwise it has only its attributes.
            return arguments, state
    return uuid.uuid4().hex if isinstance(value, Iterator) else None  # It may have moved on.


def _attributes(value: Any) -> Any:
    """A value's attributes, without a library's caches."""
    home = (value if isinstance(value, type | FunctionType) else type(value)).__module__ or ""
    is_library = is_ours(home) and not isinstance(value, torch.nn.Module)
    if isinstance(value, ModuleType | logging.Logger) or (is_library and isinstance(value, type)):
        return None
    hidden = ("_",) if is_library else ("__", *BOOKKEEPING)
    found = {  # An iterator is no cache: a DataLoader keeps its persistent workers in one.
        name: item
        for name, item in _variables(value).items()
        if not name.startswith(hidden) or isinstance(item, Iterator)
    }
    if isinstance(value, Optimizer):  # Loading adds this default.
        found["defaults"] = {"differentiable": False, **found.get("defaults", {})}
    return found or None


def _variables(value: Any) -> Mapping[str, Any]:
    return getattr(value, "__dict__", {})
