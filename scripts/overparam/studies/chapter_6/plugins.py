"""Finds and loads the optimiser classes that settings name, such as my_file.Lion."""

import ast
import sys
from collections.abc import Mapping
from difflib import get_close_matches
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from overparam.errors import UserError
from overparam.store.code import code_digest, digest, source_digest


def plugin(given: Mapping[str, Any], setting: str) -> dict[str, Any]:
    """An entry of `optimizers` as a run's setting, with the digest of the user's code."""
    arguments = {name: value for name, value in given.items() if name != "class"}
    return {
        "class": given["class"],
        "arguments": arguments,
        "source": _digest(given["class"], setting),
    }


def _digest(name: str, setting: str) -> str:
    """Identifies the working folder's code behind a class, without running it."""
    top = name.partition(".")[0]
    if top == "overparam":
        return code_digest(name)
    if not PathFinder.find_spec(top, [str(Path.cwd())]) and not find_spec(top):
        raise UserError(
            f"{setting}: there is no {top}.py in {Path.cwd()}, and no package {top} is installed."
        )
    found: dict[Path, str] = {}
    waiting = _own_files(top)
    while waiting:
        if (path := waiting.pop()) in found:
            continue
        try:
            found[path] = source_digest(source := path.read_bytes())
        except SyntaxError as error:
            raise UserError(f"{setting}: {path}, line {error.lineno}: {error.msg}.") from None
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", None) or alias.name for alias in node.names]
                waiting += [file for name in names for file in _own_files(name.partition(".")[0])]
    return digest(sorted(found.values()))


def load_class(name: str) -> type:
    """The class, from the working folder or from an installed package."""
    from torch.optim import Optimizer

    sys.path.insert(0, folder := str(Path.cwd()))
    try:
        kind = resolve_name(name)
    except Exception as error:  # The file is the user's, and may raise anything.
        known = dir(error.obj) if isinstance(error, AttributeError) else []
        hint = "".join(
            f" Did you mean {n}?" for n in get_close_matches(name.split(".")[-1], known, 1)
        )
        raise UserError(f"The optimiser {name} cannot be imported: {error!r}.{hint}") from error
    finally:
        sys.path.remove(folder)
    if not (isinstance(kind, type) and issubclass(kind, Optimizer)):
        raise UserError(f"The optimiser {name} must be a subclass of torch.optim.Optimizer.")
    return kind


def _own_files(module: str) -> list[Path]:
    """The sources of a module or a package in the working folder."""
    return [*Path().glob(f"{module}.py"), *Path(module).rglob("*.py")]
