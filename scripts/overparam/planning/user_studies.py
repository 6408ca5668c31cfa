"""Adds the studies that the setting `studies` names to the catalogue."""

import keyword
import os
import re
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, create_model

from overparam.errors import UserError
from overparam.planning.catalog import EXHIBITS, SWEEPS, Settings
from overparam.planning.guard import Guard, guarding, is_among
from overparam.settings.fields import added, as_yaml_would, nothing
from overparam.settings.merge import load_settings
from overparam.store import inputs, user_code
from overparam.store.locations import PACKAGE, ROOT

if TYPE_CHECKING:
    from overparam.lab.loading import Study

StudyBlock = Annotated[dict[str, Any], BeforeValidator(lambda v: as_yaml_would(nothing(v) or {}))]


def studies_of(user: Mapping[str, Any]) -> "list[Study]":
    """Loads the user's studies. Their exhibits then stand in `EXHIBITS`, beside ours."""
    if not user.get("studies"):
        return []
    from overparam.lab import runs  # It imports pandas, which is slow.

    typed = load_settings(Settings, {"studies": user["studies"]}).studies
    studies = [imported(name) for name in dict.fromkeys(map(study_name, typed))]
    _refuse_clashes(studies)
    EXHIBITS.update(
        {exhibit.name: exhibit for study in studies for exhibit in runs.exhibits(study)}
    )
    return studies


def imported(name: str) -> "Study":
    """The study in the file `name`.py, whose import must read nothing but its inputs."""
    from overparam.lab.loading import checked, import_study

    try:
        code = user_code.track(name)
        if not code.files:
            raise UserError(f"{name} is an installed package, and not a file {name}.py of yours.")
    except UserError as error:
        raise UserError(f"studies: {error}") from error
    if name in sys.modules:
        return checked(sys.modules[name])
    # Its INPUTS are known only afterwards, so until then the guard only takes notes.
    guard = Guard(here := str(Path.cwd()), here, [], [], stops=False)
    with guarding(guard, inputs.variables(code.strings)):
        before = dict(os.environ)
        import_study(name)
        user_code.set_on_import.update(os.environ.items() - before.items())
    study = checked(sys.modules[name])
    study.written_on_import.update(map(Path, guard.written))
    known = [*inputs.paths(study.inputs(study.source.code.strings)), *study.source.code.files]
    allowed = [*map(os.path.realpath, known), *map(os.path.abspath, known), *guard.written]
    guard.refused = [path for path in guard.refused if not is_among(Path(path), allowed)]
    if guard.refused:
        del sys.modules[name]
        raise guard.error()
    return study


def study_name(typed: str) -> str:
    """A study's name, which is that of its file and of its block of settings."""
    name = typed.removesuffix(".py").removeprefix("./")
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) or keyword.iskeyword(name):
        raise UserError(
            f"{typed!r} cannot name a study. That is a file NAME.py in the working folder, and "
            "NAME has letters, digits and '_', and starts with a letter."
        )
    taken = {*Settings.model_fields, *dir(Settings), *sys.stdlib_module_names, PACKAGE.name}
    if name in taken or (name in EXHIBITS and not EXHIBITS[name].study):
        raise UserError(f"{name} cannot name a study: a setting, an exhibit or a module has it.")
    return name


@cache
def settings_model(*studies: str) -> type[Settings]:
    """Our settings, and a block for each of these studies."""
    if not studies:
        return Settings
    blocks: Any = {name: (StudyBlock, added("A study's arguments", default={})) for name in studies}
    return create_model("Settings", __base__=Settings, **blocks)


def _refuse_clashes(studies: "Sequence[Study]") -> None:
    """Stops at a name or an id that is taken, and at a claim about no exhibit."""
    from overparam.lab.loading import hint
    from overparam.planning.ledger import CLAIMS

    ours = {name for name, exhibit in EXHIBITS.items() if not exhibit.study}
    names, ids = {*ours, *SWEEPS, *_rules()}, {claim.id.lower() for claim in CLAIMS}
    known = ours.union(*(study.exhibits for study in studies))
    for study in studies:
        find = study.source.find
        for name in sorted(names & study.exhibits.keys()):
            raise UserError(f"{find(name, keyword='name')}: the target {name} exists already.")
        for claim in study.claims:
            if claim.id.lower() in ids:
                raise UserError(f"{find(claim.id, keyword='id')}: the id {claim.id} is taken.")
            if claim.exhibit not in known:
                place, name = find(claim.exhibit, keyword="exhibit"), str(claim.exhibit)
                raise UserError(f"{place}: there is no exhibit {name}.{hint(name, known)}")
        names |= study.exhibits.keys()
        ids |= {claim.id.lower() for claim in study.claims}


@cache
def _rules() -> set[str]:
    """The names of the workflow's rules."""
    files = [ROOT / "workflow/Snakefile", *ROOT.glob("workflow/rules/*.smk")]
    text = "\n".join(path.read_text(encoding="utf-8") for path in files)
    return set(re.findall(r"^(?:rule|use rule \w+ as) (\w+)", text, re.MULTILINE))
