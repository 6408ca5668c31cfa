"""Loads the studies that the setting `studies` names."""

import keyword
import os
import re
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from overparam.errors import UserError
from overparam.lab.isolation.guard import Guard, guarding, is_among
from overparam.lab.keys import inputs, user_code
from overparam.lab.loading.study import Study, checked, import_study
from overparam.planning.catalog import EXHIBITS, settings_model
from overparam.planning.ledger import CLAIMS
from overparam.settings.merge import load_settings
from overparam.store.locations import PACKAGE, ROOT


def studies_of(user: Mapping[str, Any]) -> dict[str, Study]:
    """The user's studies, by their names."""
    typed = load_settings(settings_model(), {"studies": user["studies"]}).studies
    studies = {name: imported(name) for name in map(study_name, typed)}
    _refuse_clashes(studies.values())
    return studies


def imported(name: str) -> Study:
    """The study in the file `name`.py, whose import must read nothing but its inputs."""
    try:
        code = user_code.track(name)
        if not code.files:
            raise UserError(f"{name} is an installed package, and not a file {name}.py of yours.")
    except UserError as error:
        raise UserError(f"studies: {error}") from error
    if name in sys.modules:
        return checked(sys.modules[name])
    # Its INPUTS are known only afterwards, so until then the guard only takes notes.
    guard = Guard(here := str(Path.cwd()), here)
    with guarding(guard, inputs.variables(code.strings)):
        before = dict(os.environ)
        import_study(name)
        user_code.set_on_import.update(os.environ.items() - before.items())
    study = checked(sys.modules[name])
    study.written_on_import.update(map(Path, guard.written))
    study.listed.update(inputs.named(guard.folders))
    known = study.inputs(study.source.code.strings)
    files = [*inputs.paths(known), *study.source.code.files]
    allowed = [*map(os.path.realpath, files), *map(os.path.abspath, files), *guard.written]
    listed = {str(path.absolute().parent) for path in inputs.paths(known)}
    for what, message in guard.refused.items():
        if what not in (*known, *listed) and not is_among(Path(what), allowed):
            del sys.modules[name]
            raise UserError(message)
    return study


def study_name(typed: str) -> str:
    """A study's name, which is that of its file and of its block of settings."""
    name = typed.removesuffix(".py").removeprefix("./")
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) or keyword.iskeyword(name):
        raise UserError(
            f"{typed!r} cannot name a study. That is a file NAME.py in the working folder, and "
            "NAME has letters, digits and '_', and starts with a letter."
        )
    taken = {
        *EXHIBITS,
        *(model := settings_model()).model_fields,
        *dir(model),
        *sys.stdlib_module_names,
    }
    if name in taken or name == PACKAGE.name:
        raise UserError(f"{name} cannot name a study: a setting, an exhibit or a module has it.")
    return name


def _refuse_clashes(studies: Iterable[Study]) -> None:
    """Stops at an exhibit that has the name of a rule, and at a claim whose id is taken."""
    names, ids = set(_rules()), {claim.id.lower() for claim in CLAIMS}
    for study in studies:
        find = study.source.find
        for name in (exhibit.name for exhibit in study.exhibits):
            if name in names:
                raise UserError(f"{find(name, keyword='name')}: the target {name} exists already.")
            names.add(name)
        for claim in study.claims:
            if claim.id.lower() in ids:
                raise UserError(f"{find(claim.id, keyword='id')}: the id {claim.id} is taken.")
            ids.add(claim.id.lower())


@cache
def _rules() -> list[str]:
    files = [ROOT / "workflow/Snakefile", *ROOT.glob("workflow/rules/*.smk")]
    text = "\n".join(path.read_text(encoding="utf-8") for path in files)
    return re.findall(r"^(?:rule|use rule \w+ as) (\w+)", text, re.MULTILINE)
