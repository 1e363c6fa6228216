"""Between specs and plugin objects, with nothing that was set on an object lost on the way."""

from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from typing import TYPE_CHECKING, Any, get_args

from lexchain.contracts import scikit
from lexchain.contracts.calls import blaming
from lexchain.contracts.copying import contents, copied
from lexchain.contracts.join import Join
from lexchain.contracts.kinds import KINDS, Plugin, snake_case
from lexchain.contracts.options import is_estimator, option_values, options_of
from lexchain.contracts.spec import Spec, Sum, parse, render
from lexchain.errors import LexchainError, unknown

if TYPE_CHECKING:
    from lexchain.registry.registry import Registry


def create(registry: "Registry", kind: str, value: Any) -> Any:
    spec = parse(value) if isinstance(value, str) else value
    if not isinstance(spec, Spec | Sum):
        spec = _name_object(registry, _as_plugin(registry, kind, value))
    if isinstance(spec, Sum):
        if kind != "representation":
            raise LexchainError(f"Only representations can be joined with '+', and {spec} is a {kind}.")
        parts = [create(registry, kind, part) for _, part in spec.terms]
        return Join(parts=parts, weights=[weight for weight, _ in spec.terms])
    entry = registry.entry(kind, spec.name)
    if isinstance(entry.target, Plugin):
        if not spec.is_bare:
            raise LexchainError(f"{spec.name} stands for an object, and takes no options.")
        plugin = copied(entry.target)
        plugin._kept_as = entry.name
    else:
        plugin_class = registry.load(entry)
        options = _options(registry, plugin_class, spec)
        with blaming(plugin_class, str(entry)):
            plugin = plugin_class(**options)
    plugin._registered = (entry.name, entry.package or entry.file)
    return plugin


def _options(registry: "Registry", plugin_class: type[Plugin], spec: Spec) -> dict[str, Any]:
    declared = options_of(plugin_class)
    given = dict(zip(declared, spec.arguments, strict=False))
    if len(given) < len(spec.arguments) or given.keys() & spec.options.keys():
        raise LexchainError(f"{spec} has too many values. Its options are: {', '.join(declared) or 'none'}.")
    given |= spec.options
    for name, value in given.items():
        if name not in declared:
            raise unknown(f"option of {spec.name}", name, declared)
        if nested := _plugin_kind(declared[name].annotation):
            value = _create_nested(registry, nested, value)
        given[name] = declared[name].validate(value, spec.name)
    for name, option in declared.items():
        if option.required and name not in given:
            raise option.missing(spec.name)
    return given


def _create_nested(registry: "Registry", kind: str, value: Any) -> Any:
    if isinstance(value, list):
        return [_create_nested(registry, kind, item) for item in value]
    return value if value == Spec("none") and kind != "stemmer" else create(registry, kind, value)


def _plugin_kind(annotation: Any) -> str | None:
    """The kind of plugin that an option of this type holds, if any."""
    if isinstance(annotation, type) and issubclass(annotation, Plugin):
        return getattr(annotation, "kind", None)
    return next(filter(None, map(_plugin_kind, get_args(annotation))), None)


def spec_of(registry: "Registry", plugin: Plugin, name: Callable[[Plugin], Spec | Sum] | None = None) -> Spec | Sum:
    """`name` gives the spec of each nested plugin."""
    name = name or registry.spec_of
    if plugin._kept_as and registry.offers(plugin.kind, plugin._kept_as):
        return Spec(plugin._kept_as)
    if isinstance(plugin, Join):
        terms: list[tuple[float, Spec]] = []
        for weight, part in zip(plugin.weights, map(name, plugin.parts), strict=True):
            terms += [(weight * w, s) for w, s in part.terms] if isinstance(part, Sum) else [(weight, part)]
        return Sum(tuple(terms))
    declared = options_of(type(plugin))
    changed = {
        option: printable(value, name)
        for option, value in option_values(plugin).items()
        if option not in declared or repr(value) != repr(declared[option].default)
    }
    return Spec(registry.entry_of(type(plugin)).name, (), changed)


def printable(value: Any, name: Callable[[Plugin], Spec | Sum]) -> Any:
    if isinstance(value, list | tuple | set | frozenset):
        items = value if isinstance(value, list | tuple) else sorted(value, key=repr)
        return [printable(item, name) for item in items]
    if isinstance(value, Enum):
        return value.value
    return name(value) if isinstance(value, Plugin) else value


def _as_plugin(registry: "Registry", kind: str, value: Any) -> Plugin:
    """The plugin that stands for what was put in a slot: itself, its class or a scikit-learn estimator."""
    base = KINDS[kind]
    if isinstance(value, type) and issubclass(value, base):
        return create(registry, kind, Spec(registry.entry_of(value).name))
    if isinstance(value, base):
        return value
    if kind in scikit.ROLES and is_estimator(value):
        wrapper = registry.load(registry.entry(kind, "sklearn"))
        return wrapper(estimator=scikit.describe(value, scikit.ROLES[kind]))
    raise LexchainError(f"The {kind} must be a spec or a lexchain.plugin.{base.__name__}, not {value!r}.")


def _name_object(registry: "Registry", plugin: Plugin) -> Spec | Sum:
    """A spec that makes the same object again or, if there is none, a name that the registry keeps it under."""
    with suppress(LexchainError):
        spec = parse(render(spec_of(registry, plugin, lambda nested: _name_object(registry, nested))))
        if alike(create(registry, plugin.kind, spec), plugin):
            return spec
    wrapped = getattr(plugin, "estimator", None)
    stem = snake_case(type(wrapped if is_estimator(wrapped) else plugin).__name__)
    return Spec(registry.keep(plugin, stem).name)


def alike(one: Plugin, other: Plugin) -> bool:
    return contents(one, unknown=id) == contents(other, unknown=id)
