"""Keeps a study's settings as they were typed.

Snakemake hands over 5e-5 and all of `--config` as text, so text that looks like a number is read as
one. Here the user's own words are read again, to find what they put in quotes. Those values, and
dicts whose keys are not text, are written as in `store.arguments`, so that they reach every job.
"""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from overparam.settings.fields import as_yaml_would


def as_typed(
    config: Mapping[str, Any], arguments: Iterable[str], files: Iterable[Path]
) -> Mapping[str, Any]:
    """`config`, which Snakemake made from the words after --config and from these files."""
    if not (studies := config.get("studies")):
        return config
    layers: list[dict[str, Any]] = []
    for path in files:
        with suppress(yaml.YAMLError):  # Such as JSON with tabs, in which all text is quoted.
            layers.append(_items(yaml.compose(path.read_bytes(), yaml.BaseLoader)))
    for key, _, text in (entry.partition("=") for entry in arguments):
        with suppress(yaml.YAMLError):
            layers.append({key: yaml.compose(text, yaml.BaseLoader)})
    names = {Path(str(name)).stem for name in (studies if isinstance(studies, list) else [studies])}
    typed = dict(config)
    for name in names & typed.keys():
        typed[name] = _kept(config[name], _inside(name, layers))
    if isinstance(sweep := config.get("sweep"), dict) and isinstance(sweep.get("over"), dict):
        given = list(map(_items, _inside("over", map(_items, _inside("sweep", layers)))))
        over = {
            key: _kept(values, _inside(key, given)) if str(key).split(".")[0] in names else values
            for key, values in sweep["over"].items()
        }
        typed["sweep"] = sweep | {"over": over}
    return typed


def _kept(value: Any, nodes: list[yaml.Node]) -> Any:
    """A value that was merged from `nodes`, of which the last counts most."""
    last = nodes[-1] if nodes else None
    if isinstance(value, str):
        return _as_text(value) if _is_quoted_number(value, last) else value
    if isinstance(value, list):
        is_same = isinstance(last, yaml.SequenceNode) and len(last.value) == len(value)
        return [
            _kept(item, [last.value[i]] if last and is_same else []) for i, item in enumerate(value)
        ]
    if not isinstance(value, dict) or any(str(key).startswith("$") for key in value):
        return value
    layers = list(map(_items, nodes))
    plain = {key.value for node in nodes for key, _ in _pairs(node) if not key.style}
    pairs = [
        [as_yaml_would(key) if key in plain else key, _kept(item, _inside(str(key), layers))]
        for key, item in value.items()
    ]
    if all(isinstance(key, str) for key, _ in pairs):
        return dict(pairs)
    return {"$dict": [[_as_text(key) if isinstance(key, str) else key, v] for key, v in pairs]}


def _as_text(text: str) -> dict[str, str]:
    return {"$text": json.dumps(text)}


def _is_quoted_number(text: str, node: yaml.Node | None) -> bool:
    return (
        isinstance(node, yaml.ScalarNode) and bool(node.style) and as_yaml_would(text) is not text
    )


def _pairs(node: yaml.Node | None) -> list[tuple[Any, yaml.Node]]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return [(key, value) for key, value in pairs if isinstance(key, yaml.ScalarNode)]


def _items(node: yaml.Node | None) -> dict[str, yaml.Node]:
    return {key.value: value for key, value in _pairs(node)}


def _inside(key: str, layers: Iterable[Mapping[str, yaml.Node]]) -> list[yaml.Node]:
    return [layer[key] for layer in layers if key in layer]
