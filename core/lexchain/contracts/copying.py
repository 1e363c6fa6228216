"""Copying and comparing whatever has been set on a plugin object."""

from collections.abc import Callable
from copy import deepcopy
from types import FunctionType
from typing import Any, TypeVar

T = TypeVar("T")

# What the registry and the constructor note on a plugin, which does not change what it does.
_NOTES = ("_registered", "_kept_as", "_arguments")


def copied(plugin: T, leave_out: Callable[[str], bool] = lambda name: False) -> T:
    """A deep copy. What cannot be copied, such as a lock or a connection, is shared."""
    twin, memo = object.__new__(type(plugin)), dict[int, Any]()
    memo[id(plugin)] = twin
    for name, value in vars(plugin).items():
        if not leave_out(name):
            try:
                vars(twin)[name] = deepcopy(value, memo)
            except TypeError:
                vars(twin)[name], memo = value, {id(plugin): twin}
    return twin


def contents(value: Any, unknown: Callable[[Any], object]) -> object:
    """Something that is equal for values with equal content. `unknown` stands in for what cannot be read."""
    from lexchain.contracts.kinds import Plugin

    if value is None or isinstance(value, bool | int | float | str):
        return repr(value)
    if isinstance(value, list | tuple):
        return type(value), [contents(item, unknown) for item in value]
    if isinstance(value, Plugin):
        content = {name: contents(item, unknown) for name, item in vars(value).items() if name not in _NOTES}
        return type(value), content
    if isinstance(value, FunctionType):
        return value.__code__, unknown(value)
    import joblib

    try:
        return joblib.hash(value)
    except Exception:  # Pickling fails in as many ways as there are classes.
        return unknown(value)
