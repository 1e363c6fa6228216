"""A plugin's options: its typed fields, or the parameters of its own constructor."""

import os
import sys
from collections.abc import Iterator
from dataclasses import MISSING, dataclass
from functools import cache, cached_property
from inspect import Parameter, get_annotations, signature
from pathlib import Path
from types import NoneType, SimpleNamespace
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from lexchain.contracts.spec import Spec, Sum, literal, render
from lexchain.errors import LexchainError
from lexchain.runtime.entry_points import spare_pydantic


@dataclass(frozen=True)
class Option:
    name: str
    annotation: Any
    default: Any

    @property
    def required(self) -> bool:
        return self.default is MISSING

    def missing(self, owner: str) -> LexchainError:
        return LexchainError(f"{owner} needs the option {self.name}, as in {owner}({self.name}=...).")

    @cached_property
    def _adapter(self) -> Any:
        from pydantic import ConfigDict, TypeAdapter

        spare_pydantic()
        config = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)
        return TypeAdapter(tuple[self.annotation], config=config)  # type: ignore[name-defined]

    def validate(self, value: Any, owner: str) -> Any:
        """The value in the option's type. A bare word is tried as a number or constant, then as text."""
        from pydantic import ValidationError

        if self.annotation is Spec:
            if not (isinstance(value, Spec) or is_estimator(value)):
                raise LexchainError(f"Option {self.name} of {owner} takes a name, as in Name(option=1).")
            return value
        problem = ""
        for read in (literal, str):
            try:
                return self._adapter.validate_python((plain(value, read),))[0]
            except ValidationError as error:
                problem = problem or error.errors()[0]["msg"]
        shown = render(value) if isinstance(value, Spec | Sum) else repr(plain(value, str))
        raise LexchainError(f"Option {self.name} of {owner} cannot be {shown}. {problem}.")


def plain(value: Any, read: Any = literal) -> Any:
    """The value with every bare word in it read by `read`."""
    if isinstance(value, list):
        return [plain(item, read) for item in value]
    return read(value.name) if isinstance(value, Spec) and value.is_bare else value


def is_estimator(value: Any) -> bool:
    """Whether it is an object in scikit-learn's style."""
    return hasattr(value, "get_params") and hasattr(value, "fit") and not isinstance(value, type)


@cache
def fields_of(plugin_class: type) -> dict[str, Option]:
    """The annotated fields, but for class variables, private names and state."""
    return {
        name: Option(name, _resolve(annotation, owner.__module__), getattr(plugin_class, name, MISSING))
        for owner in reversed(plugin_class.__mro__)
        for name, annotation in get_annotations(owner).items()
        if name == name.strip("_") and "ClassVar" not in str(annotation)
    }


@cache
def parameters_of(plugin_class: type) -> tuple[dict[str, Option], bool]:
    """The constructor's named parameters, and whether it also takes `**options`."""
    constructor = plugin_class.__init__  # type: ignore[misc]
    _, *parameters = signature(constructor).parameters.values()
    named = {
        one.name: Option(
            one.name,
            Any if one.annotation is one.empty else _resolve(one.annotation, constructor.__module__),
            MISSING if one.default is one.empty else one.default,
        )
        for one in parameters
        if one.kind in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
    }
    return named, any(one.kind is Parameter.VAR_KEYWORD for one in parameters)


def options_of(plugin_class: type) -> dict[str, Option]:
    named, takes_fields = parameters_of(plugin_class)
    fields = fields_of(plugin_class) if takes_fields else {}
    return named | {name: option for name, option in fields.items() if name not in named}


def option_values(plugin: Any) -> dict[str, Any]:
    """The keywords that make this plugin again."""
    plugin_class: type = type(plugin)
    if named := parameters_of(plugin_class)[0]:
        # Such a constructor may keep its arguments under any name, so they were noted as they went in.
        return {name: option.default for name, option in named.items()} | plugin._arguments
    return {name: getattr(plugin, name) for name in options_of(plugin_class) if hasattr(plugin, name)}


def _resolve(annotation: Any, module: str) -> Any:
    holder = SimpleNamespace(__annotations__={"hint": annotation})
    try:
        return get_type_hints(holder, getattr(sys.modules.get(module), "__dict__", {}), include_extras=True)["hint"]
    except (NameError, AttributeError):  # The type is local to a function, or imported for type checkers only.
        return Any


def named_files(plugin: Any) -> Iterator[Path]:
    """The existing files and folders that its options may mean. A default or a fixed choice means none."""
    declared = options_of(type(plugin))
    for name, value in option_values(plugin).items():
        if name not in declared or (_is_free_text(declared[name].annotation) and value is not declared[name].default):
            yield from _paths_in(value)


def _is_free_text(annotation: Any) -> bool:
    if get_origin(annotation) is Literal:
        return False
    arguments = get_args(annotation)[: 1 if get_origin(annotation) is Annotated else None]
    return any(map(_is_free_text, arguments)) if arguments else annotation not in (bool, int, float, NoneType)


def _paths_in(value: Any) -> Iterator[Path]:
    if isinstance(value, Spec):
        value = [value.name, *value.arguments, *value.options.values()]
    if isinstance(value, list | tuple):
        for item in value:
            yield from _paths_in(item)
    elif isinstance(value, str | os.PathLike) and os.path.exists(name := os.path.expanduser(value)):
        yield Path(name)
