"""What each plugin and preset says of itself, for `lexchain plugins` and the page of built-ins."""

import re
import tomllib
from collections.abc import Sequence
from inspect import cleandoc
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from lexchain.contracts.hookspecs import HOOKS
from lexchain.contracts.options import Option, options_of
from lexchain.contracts.spec import Spec, render
from lexchain.errors import LexchainError, PluginError
from lexchain.registry.discovery import Entry
from lexchain.registry.registry import Registry

_TYPES = {bool: "true | false", int: "whole number", float: "number", str: "text", NoneType: "none", Spec: "spec"}
_BOUNDS = {"gt": ">", "ge": ">=", "lt": "<", "le": "<="}


def catalog(registry: Registry) -> list[dict[str, Any]]:
    """A record for each entry, in the order of a chain. Broken packages come last."""
    order = [*HOOKS, None]
    entries = sorted(registry.entries, key=lambda entry: order.index(entry.kind))
    return [describe(registry, entry) for entry in entries]


def describe(registry: Registry, entry: Entry) -> dict[str, Any]:
    record: dict[str, Any] = {
        "kind": entry.kind,
        "name": entry.name,
        "package": entry.package or entry.file,
        "version": entry.version,
        "summary": "",
        "details": "",
        "options": [],
        "error": entry.error,
    }
    if entry.error:
        return record
    try:
        return record | (_preset(entry) if entry.kind == "preset" else _plugin(registry, registry.load(entry)))
    except PluginError as error:
        return record | {"error": str(error)}


def _preset(entry: Entry) -> dict[str, Any]:
    try:
        text = Path(entry.target).read_text("utf-8-sig")
        chain = {slot: str(spec) for slot, spec in tomllib.loads(text).items()}
    except (OSError, ValueError, TypeError) as error:
        raise PluginError(f"The {entry} cannot be read: {error}") from error
    comment = re.match(r"#(.*)", text)
    return {"summary": comment[1].strip() if comment else "", "chain": {} if "candidates" in chain else chain}


def _plugin(registry: Registry, plugin_class: type) -> dict[str, Any]:
    options = options_of(plugin_class)
    summary, _, rest = cleandoc(plugin_class.__doc__ or "").partition("\n")
    # A line is `name: meaning` or `name, name: meaning`, and may go on indented. A base class may hold it.
    known = f"(?:{'|'.join(options) or '(?!)'})"
    line = re.compile(rf"^({known}(?:, {known})*): (.*(?:\n +.*)*)", re.MULTILINE)
    meanings = {
        name: " ".join(meaning.split())
        for owner in reversed(plugin_class.__mro__)
        for names, meaning in line.findall(cleandoc(owner.__doc__ or ""))
        for name in names.split(", ")
    }
    return {
        "summary": summary,
        "details": line.sub("", rest).strip(),
        "options": [
            {
                "name": name,
                "type": _type_name(option.annotation),
                "default": _default(registry, option),
                "help": meanings.get(name, ""),
            }
            for name, option in options.items()
        ],
    }


def _default(registry: Registry, option: Option) -> str | None:
    """The default as a spec spells it, or None for an option that must be given."""
    try:
        return None if option.required else render(registry.printable(option.default))
    except LexchainError:
        return f"<{type(option.default).__name__}>"


def _type_name(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        bounds = [
            f"{sign} {render(bound)}"
            for rule in arguments[1:]
            for name, sign in _BOUNDS.items()
            if isinstance(bound := getattr(rule, name, None), int | float)
        ]
        return f"{_type_name(arguments[0])} {' and '.join(bounds)}".strip()
    if origin is Literal:
        return " | ".join(map(str, arguments))
    if origin in (list, tuple, Sequence) and arguments:
        return f"[{_type_name(arguments[0])}, ...]"
    if origin in (Union, UnionType):
        return " | ".join(map(_type_name, arguments))
    name = getattr(annotation, "__name__", str(annotation)).lower()
    return _TYPES.get(annotation, name) if isinstance(annotation, type) else name
