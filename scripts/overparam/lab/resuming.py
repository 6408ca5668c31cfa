"""The loop of a user's run, which goes on from a checkpoint after an interruption."""

import dis
import io
import json
import pickle
import random
import sys
import time
import zlib
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import FrameType, FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import torch

from overparam.store import randomness
from overparam.store.arguments import decoded, encoded
from overparam.store.installed import is_ours
from overparam.store.tracker import Tracker

T = TypeVar("T")
LEAST_SECONDS = 1.0  # Between two saves.
WORK_PER_SAVE = 20  # So saving takes at most a twentieth of the time.
DEEPEST = 4  # How far into the run's other variables a change is looked for.
GENERATORS = (torch.Generator, np.random.Generator, np.random.RandomState, random.Random)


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
    _run.tracker, _run.saved = tracker, tracker.resume()


def resumable(steps: Iterable[T], /, *state: Any) -> Iterator[T]:
    """Goes through `steps`, such as epochs. After a kill, it goes on from the last one saved.

    `state` is all that the loop changes: networks, optimisers, schedulers and anything else with a
    `state_dict`; tensors, arrays and generators; and lists and dicts of plain values, such as the
    rows so far. Each is restored in place, and so are the generators of `random`, numpy and torch.

    If the loop changes another variable of the run, such as a counter, a resumed run would be
    wrong. Nothing more is then saved, and a message names the variable. Outside a build, and
    inside another such loop, this is a plain loop.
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
    if saved["loop"] == _run.loops:
        first = saved["done"]
        for thing, content in zip((*state, *_generators()), saved["state"], strict=True):
            _restore(thing, content)
        for weight, gradient in zip(_weights(state), saved["gradients"], strict=True):
            weight.grad = None if gradient is None else gradient.to(weight.device)
        if saved["cuda"] is not None and torch.cuda.is_initialized():
            torch.cuda.set_rng_state(saved["cuda"])
    saves = saved["loop"] <= _run.loops  # An earlier loop is done again, under a later checkpoint.
    before, layers = _others(frame, state), _layers(state)
    due = time.monotonic() + LEAST_SECONDS
    _run.is_looping = True
    try:
        for done, step in enumerate(steps[first:], first + 1):
            yield step
            if not saves or done == len(steps) or (start := time.monotonic()) < due:
                continue
            kept = {
                "loop": _run.loops,
                "done": done,
                "state": [_content(thing) for thing in (*state, *_generators())],
                "gradients": [weight.grad for weight in _weights(state)],
                "cuda": torch.cuda.get_rng_state() if torch.cuda.is_initialized() else None,
            }
            obstacle = _changed_layer(layers, _layers(state))
            if obstacle := obstacle or _obstacle(kept, before, _others(frame, state), frame, step):
                _no_checkpoint(tracker, obstacle)
                saves = False
                continue
            tracker.update(done, len(steps), kept, save=True)
            due = time.monotonic() + max(LEAST_SECONDS, WORK_PER_SAVE * (time.monotonic() - start))
    finally:
        _run.is_looping = False


def _obstacle(
    kept: Any, before: Mapping[str, Any], now: Mapping[str, Any], frame: FrameType, step: Any
) -> str:
    """Why a run that went on from `kept` would not be this one, or ""."""
    for name in before:
        if now.get(name) != before[name] and frame.f_locals.get(name, before) is not step:
            return f"the loop changes {name}. Pass it to resumable, in a dict if it is a number."
    torch.save(kept, stream := io.BytesIO())
    try:
        torch.load(io.BytesIO(stream.getvalue()), map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        return "its state holds more than tensors and plain values."
    return ""


def _changed_layer(before: Mapping[str, Any], now: Mapping[str, Any]) -> str:
    for name in {**before, **now}:
        if now.get(name) != before.get(name):
            return (
                f"the loop changes {name} by a setting, a hook or a new part, which is not saved."
            )
    return ""


def _layers(state: Sequence[Any]) -> dict[str, Any]:
    """A mark of what no `state_dict` has, for each layer of the networks in `state`."""
    marks = {}
    for number, network in enumerate(state, 1):
        if isinstance(network, torch.nn.Module):
            whole = f"the {type(network).__name__} in place {number} of its state"
            for path, layer in network.named_modules():
                marks[f"layer {path} of {whole}" if path else whole] = _layer_mark(layer)
    return marks


def _layer_mark(layer: torch.nn.Module) -> Any:
    """Which object a layer is, its settings such as a rate, and its own and its weights' hooks."""
    attributes: dict[str, Any] = {}
    for name, value in vars(layer).items():
        if isinstance(value, int | float | str) and name != "training" and name[0] != "_":
            attributes[name] = repr(value)
        elif isinstance(value, dict) and name.endswith("_hooks"):
            attributes[name] = list(value)
    weights = [(id(weight), _hooks(weight)) for weight in layer.parameters(recurse=False)]
    return id(layer), attributes, weights


def _hooks(weight: torch.Tensor) -> list[int]:
    return [*(weight._backward_hooks or ()), *(weight._post_accumulate_grad_hooks or ())]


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
    """What to save of a thing, as tensors and plain values."""
    if thing is np.random or isinstance(thing, np.random.RandomState):
        return encoded(thing.get_state())
    if thing is random or isinstance(thing, random.Random):
        return thing.getstate()
    if isinstance(thing, np.random.Generator):
        return json.dumps(encoded(thing.bit_generator.state))  # Its numbers have 128 bits.
    if isinstance(thing, torch.Generator):
        return thing.get_state()
    if isinstance(thing, torch.nn.Module):
        return thing.state_dict(), [(m.training, _trained(m)) for m in thing.modules()]
    return _packed(thing.state_dict() if hasattr(thing, "state_dict") else thing)


def _trained(module: torch.nn.Module) -> list[bool]:
    return [parameter.requires_grad for parameter in module.parameters(recurse=False)]


def _restore(thing: Any, content: Any) -> None:
    if thing is np.random or isinstance(thing, np.random.RandomState):
        thing.set_state(decoded(content))
    elif thing is random or isinstance(thing, random.Random):
        thing.setstate(content)
    elif isinstance(thing, np.random.Generator):
        thing.bit_generator.state = decoded(json.loads(content))
    elif isinstance(thing, torch.Generator):
        thing.set_state(content)
    elif isinstance(thing, torch.nn.Module):
        thing.load_state_dict(content[0])
        for module, (training, trained) in zip(thing.modules(), content[1], strict=True):
            module.training = training
            for parameter, is_trained in zip(module.parameters(False), trained, strict=True):
                parameter.requires_grad_(is_trained)
    elif hasattr(thing, "state_dict"):
        thing.load_state_dict(_unpacked(content))
    elif isinstance(thing, torch.Tensor):
        thing.detach().copy_(content)
    elif isinstance(thing, dict):
        restored = {key: _into(thing.get(key), item) for key, item in content.items()}
        thing.clear()
        thing.update(restored)
    elif isinstance(thing, list):
        olds = [*thing, *[None] * len(content)]
        thing[:] = map(_into, olds, content)
    else:
        thing[...] = _unpacked(content)


def _into(old: Any, content: Any) -> Any:
    """An item of a list or a dict. One that others may refer to is restored in place."""
    if isinstance(old, torch.Tensor) and isinstance(content, torch.Tensor):
        if not (old.is_leaf and old.requires_grad):
            return content.to(old.device)
    elif not (
        isinstance(old, list | dict)
        and isinstance(content, list if isinstance(old, list) else dict)
    ):
        return _unpacked(content)
    _restore(old, content)
    return old


def _packed(value: Any) -> Any:
    """A value without numpy's types, which torch loads only from a file that it trusts."""
    if isinstance(value, np.ndarray | np.generic):
        return {"$numpy": encoded(value)}
    if type(value) in (list, tuple):
        return type(value)(map(_packed, value))
    if type(value) in (dict, defaultdict):
        return {key: _packed(item) for key, item in value.items()}
    return value


def _unpacked(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_unpacked, value))
    if type(value) is not dict:
        return value
    if "$numpy" in value:
        return decoded(value["$numpy"])
    return {key: _unpacked(item) for key, item in value.items()}


def _others(frame: FrameType, state: Sequence[Any]) -> dict[str, Any]:
    """A mark for each variable that the loop can see, which changes if what is not saved does."""
    saved, waiting = set[int](), [*state, *_generators()]
    while waiting:
        saved.add(id(thing := waiting.pop()))
        if isinstance(thing, torch.nn.Module):
            saved.update(map(id, (*thing.modules(), *thing.parameters(), *thing.buffers())))
        elif isinstance(thing, list | dict):
            items = thing.values() if isinstance(thing, dict) else thing
            waiting += (item for item in items if isinstance(item, list | dict | torch.Tensor))
    variables = {name: value for name, value in frame.f_globals.items() if name[:2] != "__"}
    return {name: _mark(value, saved) for name, value in (variables | frame.f_locals).items()}


def _mark(value: Any, saved: set[int], depth: int = DEEPEST) -> Any:
    if isinstance(value, bool | int | float | str | None):
        return repr(value)
    if id(value) in saved or not depth or isinstance(value, type | ModuleType | FunctionType):
        return id(value) if depth else None
    if isinstance(value, torch.Tensor):
        return value.data_ptr() if value.layout == torch.strided else 0, value._version
    if isinstance(value, np.ndarray):
        return zlib.adler32(value.tobytes())
    if isinstance(value, GENERATORS):
        content = _content(value)
        return content.tolist() if isinstance(content, torch.Tensor) else content
    if isinstance(value, pd.DataFrame | pd.Series):
        return zlib.adler32(value.to_csv().encode())
    if hasattr(value, "state_dict"):
        return _mark(value.state_dict(), saved, depth)
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple | set | deque):
        return [_mark(item, saved, depth - 1) for item in value]
    if isinstance(value, Iterator):  # How far it has got cannot be seen, so it may have moved.
        return None if isinstance(value, io.IOBase) else object()
    private = "_" if is_ours(type(value).__module__) else "__"  # A library's are its caches.
    own = {k: v for k, v in getattr(value, "__dict__", {}).items() if not k.startswith(private)}
    return id(value), _mark(own, saved, depth)
