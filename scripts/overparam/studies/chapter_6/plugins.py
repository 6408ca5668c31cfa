"""Finds and loads the optimiser classes that settings name, such as my_file.Lion."""

import re
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Annotated, Any

from pydantic import AfterValidator

from overparam.errors import OptimizerError, UserError, hint, located
from overparam.settings.fields import as_yaml_would
from overparam.store.code import code_digest, digest
from overparam.studies.extension import class_digest, import_tracked


def plugin(given: Mapping[str, Any], setting: str) -> dict[str, Any]:
    """An entry of `optimizers` as a run's setting, with the digest of the user's code."""
    arguments = {name: value for name, value in given.items() if name != "class"}
    source = _digest(given["class"], setting)
    return {"class": given["class"], "arguments": arguments, "source": source}


def _digest(name: str, setting: str) -> str:
    """Identifies the code behind a class, without running it."""
    if name.startswith("overparam."):
        return code_digest(name)
    if name.startswith("torch.optim."):
        return digest([])  # torch's version is provenance, as for all our runs.
    try:
        return class_digest(name)
    except UserError as error:
        raise UserError(f"{setting}: {error}") from None


def load_class(name: str) -> type:
    """The class, from the working folder, from PYTHONPATH or from an installed package."""
    from torch.optim import Optimizer

    try:
        import_tracked(name.partition(".")[0])
        kind = resolve_name(name)
    except UserError:
        raise
    except Exception as error:  # The file is the user's, and may raise anything.
        known = dir(error.obj) if isinstance(error, AttributeError) else []
        raise OptimizerError(
            f"{name} cannot be imported: {located(error)}.{hint(name.split('.')[-1], known)}"
        ) from error
    if not (isinstance(kind, type) and issubclass(kind, Optimizer)):
        raise OptimizerError(f"{name} must be a subclass of torch.optim.Optimizer.")
    return kind


def _plugins(given: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    for name, entry in given.items():
        if name.lower() in ("adam", "gd", "sgd"):
            raise ValueError(f"{name} is one of the paper's; give yours another name")
        if not re.fullmatch(r"[^\W\d]\w*(\.\w+)+", str(entry.get("class"))):
            raise ValueError(f"{name} needs a class, such as torch.optim.RMSprop or my_file.Lion")
    return as_yaml_would(given)


Plugins = Annotated[dict[str, dict[str, Any]], AfterValidator(_plugins)]
