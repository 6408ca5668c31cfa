"""The loop of a user's run, which goes on from a checkpoint after an interruption."""

import dis
import random
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any, TypeVar

import numpy as np
import torch

from overparam.lab.state import randomness
from overparam.lab.state.fingerprints import Fingerprints, users_globals
from overparam.store.tracker import StartAgain, Tracker

T = TypeVar("T")
LEAST_SECONDS = 1.0  # Between two saves.
WORK_PER_SAVE = 20  # So saving takes at most a twentieth of the time.
UNSAVED = "the loop changes {}. Pass it to resumable, in a dict if it is a number."
GENERATORS = (torch.Generator, np.random.Generator, np.random.RandomState, random.Random)
# What a checkpoint may hold besides tensors and plain values: the parts of numpy's arrays.
NUMPY: list[Any] = [np.ndarray, np.zeros(1).__reduce__()[0], np.float64().__reduce__()[0], bytes]
NUMPY += [np.dtype, *(getattr(np.dtypes, name) for name in np.dtypes.__all__)]


@dataclass
class _Run:
    """The run of this process. It has begun `loops` loops, and `is_looping` while in one."""

    tracker: Tracker | None = None
    saved: dict[str, Any] | None = None
    loops: int = 0
    is_looping: bool = False


_run = _Run()


def keep_with(tracker: Tracker) -> None:
    """Has this process's loops keep their checkpoint with `tracker`."""
    with torch.serialization.safe_globals(NUMPY):
        _run.tracker, _run.saved = tracker, tracker.resume()


def resumable(steps: Iterable[T], /, *state: Any) -> Iterator[T]:
    """Goes through `steps`, such as epochs. After a kill, it goes on from the last one saved.

    `state` is all that the loop changes: networks, optimisers, schedulers and anything else with a
    `state_dict`; tensors, arrays and generators; and lists and dicts of plain values, such as the
    rows so far. Each is restored in place, and so are the generators of `random`, numpy and torch.

    If the loop changes another variable of the run, such as a counter, a resumed run would be
    wrong. Nothing more is then saved, and a message names the variable. If restoring `state` does
    not bring back all of it, the run starts again. Outside a build, and inside another such loop,
    this is a plain loop.
    """
    for thing in state:
        if not hasattr(thing, "state_dict") and not isinstance(
            thing, (list, dict, torch.Tensor, np.ndarray, *GENERATORS)
        ):
            raise TypeError(
                f"resumable cannot restore a {type(thing).__name__} in place; keep it in a dict"
            )
    if _run.tracker is None or _run.is_looping:
        return iter(steps)
    frame = sys._getframe(1)
    following = (
        op.opname for op in dis.get_instructions(frame.f_code) if op.offset > frame.f_lasti
    )
    if next(following) != "GET_ITER":  # `enumerate` or `zip` would start again from zero.
        _no_checkpoint(_run.tracker, "resumable must stand straight after a loop's `in`.")
        return iter(steps)
    return _loop(list(steps), state, frame, _run.tracker)


def _no_checkpoint(tracker: Tracker, why: str) -> None:
    print(f"{tracker.label}: no checkpoint, since {why}", file=sys.stderr)


def _loop(
    steps: Sequence[T], state: Sequence[Any], frame: FrameType, tracker: Tracker
) -> Iterator[T]:
    _run.loops += 1
    saved, first = _run.saved or {"loop": 0}, 0
    before = _fingerprints(frame, state)[1]
    if saved["loop"] == _run.loops:
        first = saved["done"]
        for thing, content in zip((*state, *_generators()), saved["state"], strict=True):
            _restore(thing, content)
        for weight, gradient in zip(_weights(state), saved["gradients"], strict=True):
            weight.grad = None if gradient is None else gradient.to(weight.device)
        if saved["cuda"] is not None and torch.cuda.is_initialized():
            torch.cuda.set_rng_state(saved["cuda"])
        restored, variables = _fingerprints(frame, state)
        for name in _differing(restored, saved.get("fingerprints", {})) + _differing(
            before, variables
        ):
            raise StartAgain(f"its checkpoint does not restore all of {name}.")
    saves = saved["loop"] <= _run.loops  # An earlier loop is done again, under a later checkpoint.
    due = time.monotonic() + LEAST_SECONDS
    _run.is_looping = True
    try:
        for done, step in enumerate(steps[first:], first + 1):
            yield step
            if not saves or done == len(steps) or (start := time.monotonic()) < due:
                continue
            of_state, variables = _fingerprints(frame, state)
            scope = frame.f_locals
            unsaved = [n for n in _differing(before, variables) if scope.get(n, scope) is not step]
            if unsaved:
                _no_checkpoint(tracker, UNSAVED.format(unsaved[0]))
                saves = False
                continue
            kept = {
                "fingerprints": of_state,
                "loop": _run.loops,
                "done": done,
                "state": [_content(thing) for thing in (*state, *_generators())],
                "gradients": [weight.grad for weight in _weights(state)],
                "cuda": torch.cuda.get_rng_state() if torch.cuda.is_initialized() else None,
            }
            tracker.update(done, len(steps), kept, save=True)
            due = time.monotonic() + max(LEAST_SECONDS, WORK_PER_SAVE * (time.monotonic() - start))
    finally:
        _run.is_looping = False


def _fingerprints(frame: FrameType, state: Sequence[Any]) -> tuple[dict[str, str], dict[str, str]]:
    """Those of the state, and those of all that the loop's variables hold apart from the state."""
    fingerprint = Fingerprints()
    of_state = {
        f"the {type(thing).__name__} in place {number} of its state": fingerprint(thing)
        for number, thing in enumerate(state, 1)
    }
    fingerprint.ignore_what_was_seen()
    variables = users_globals() | frame.f_locals
    return of_state, {name: fingerprint(value) for name, value in variables.items()}


def _differing(fingerprints: dict[str, str], others: dict[str, str]) -> list[str]:
    return [name for name in fingerprints if others.get(name) != fingerprints[name]]


def _weights(things: Iterable[Any]) -> Iterator[torch.Tensor]:
    """The tensors that can hold a gradient, which a loop may add up over several steps."""
    for thing in things:
        if isinstance(thing, torch.nn.Module):
            yield from thing.parameters()
        elif isinstance(thing, torch.Tensor) and thing.is_leaf and thing.requires_grad:
            yield thing
        elif isinstance(thing, list | dict):
            yield from _weights(thing.values() if isinstance(thing, dict) else thing)


def _generators() -> list[Any]:
    return [random, np.random, torch.default_generator, randomness.entropy]


def _content(thing: Any) -> Any:
    """What to save of a thing, as tensors, arrays and plain values."""
    if isinstance(thing, torch.nn.Module):
        flags = [m.training for m in thing.modules()], [w.requires_grad for w in thing.parameters()]
        return thing.state_dict(), *flags
    if isinstance(thing, np.random.Generator):
        return thing.bit_generator.state
    for method in ("state_dict", "get_state", "getstate"):
        if hasattr(thing, method):
            return _plain(getattr(thing, method)())
    return _plain(thing)


def _plain(value: Any) -> Any:
    """A value without a `defaultdict`, which torch loads only from a file that it trusts."""
    if type(value) in (dict, defaultdict):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if type(value) is list else value


def _restore(thing: Any, content: Any) -> None:
    if isinstance(thing, torch.nn.Module):
        thing.load_state_dict(content[0])
        for module, training in zip(thing.modules(), content[1], strict=True):
            module.training = training
        for weight, is_trained in zip(thing.parameters(), content[2], strict=True):
            weight.requires_grad_(is_trained)
    elif isinstance(thing, np.random.Generator):
        thing.bit_generator.state = content
    elif methods := [m for m in ("load_state_dict", "set_state", "setstate") if hasattr(thing, m)]:
        getattr(thing, methods[0])(content)
    elif isinstance(thing, dict):
        restored = {key: _into(thing.get(key), item) for key, item in content.items()}
        thing.clear()
        thing.update(restored)
    elif isinstance(thing, list):
        thing[:] = map(_into, [*thing, *[None] * len(content)], content)
    else:
        (thing.detach() if isinstance(thing, torch.Tensor) else thing)[...] = content


def _into(old: Any, content: Any) -> Any:
    """An item of a list or a dict. One that others may refer to is restored in place."""
    if isinstance(old, torch.Tensor) and isinstance(content, torch.Tensor):
        if not (old.is_leaf and old.requires_grad):
            return content.to(old.device)
    elif not any(isinstance(old, kind) and isinstance(content, kind) for kind in (list, dict)):
        return content
    _restore(old, content)
    return old
