"""The arguments of a user's run: as JSON that gives them back unchanged, and as columns.

What JSON lacks is an object with one key that starts with "$", such as {"$tuple": [0.9, 0.99]}.
"""

import json
from pathlib import Path, PurePath
from typing import Any

_COLLECTIONS = {"$tuple": tuple, "$set": set, "$frozenset": frozenset}


def encoded(value: Any) -> Any:
    """`value` as JSON. A TypeError says that it would not come back as it is."""
    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if kind is list:
        return list(map(encoded, value))
    if kind is dict:
        return {"$dict": [[encoded(key), encoded(item)] for key, item in value.items()]}
    if kind in _COLLECTIONS.values():
        items = list(map(encoded, value))
        return {f"${kind.__name__}": items if kind is tuple else sorted(items, key=json.dumps)}
    if isinstance(value, Path):
        return {"$path": str(value)}
    if kind.__module__ == "numpy" and hasattr(value, "tolist") and value.dtype.kind in "biufU":
        tag = "$array" if kind.__name__ == "ndarray" else "$number"
        return {tag: [value.dtype.str, value.tolist()]}
    raise TypeError(f"a value of type {kind.__name__} cannot be stored")


def decoded(value: Any) -> Any:
    """What `encoded` was given. A value from a settings file may also have plain dicts."""
    if isinstance(value, list):
        return list(map(decoded, value))
    if not isinstance(value, dict):
        return value
    match list(value.items()):
        case [("$dict", pairs)]:
            return {decoded(key): decoded(item) for key, item in pairs}
        case [("$path", name)]:
            return Path(name)
        case [("$text", quoted)]:  # In a settings file, text that looks like a number.
            return json.loads(quoted)
        case [("$array" | "$number" as tag, [dtype, items])]:
            import numpy as np  # Parsing the Snakefile does without it.

            return np.array(items, dtype) if tag == "$array" else np.dtype(dtype).type(items)
        case [(tag, items)] if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](map(decoded, items))
    return {key: decoded(item) for key, item in value.items()}


def arguments_in(settings: str) -> dict[str, Any]:
    """The arguments in a row's column `settings`."""
    stored = json.loads(settings).get("arguments", {})
    return {name: decoded(value) for name, value in stored.items()}


def as_column(value: Any) -> Any:
    """A number, a string or None as it is, and anything else as its text."""
    value = as_builtins(value)
    if isinstance(value, set | frozenset):
        return f"{{{', '.join(sorted(map(repr, value)))}}}"
    return value if value is None or isinstance(value, int | float | str) else str(value)


def as_builtins(value: Any) -> Any:
    """A value with Python's numbers, lists and strings for arrays, tensors and paths."""
    if isinstance(value, PurePath):
        return str(value)
    if type(value) in (list, tuple):
        return type(value)(map(as_builtins, value))
    return value.tolist() if hasattr(value, "tolist") else value
