"""From names to plugins and back."""

from collections.abc import Iterable
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, get_args

from lexchain.discovery import Entry, installed_entries
from lexchain.errors import LexchainError, PluginError, unknown
from lexchain.join import Join
from lexchain.kinds import KINDS, Plugin, option_values, snake_case
from lexchain.options import options_of
from lexchain.spec import Spec, Sum, parse, render

OWN_PACKAGE = "lexchain"


class Registry:
    """The plugins that one run can use. There is no global one."""

    def __init__(self, entries: Iterable[Entry] | None = None) -> None:
        self.entries = _settle_clashes(list(installed_entries() if entries is None else entries))

    @classmethod
    def with_plugins(cls, plugins: Iterable[Any]) -> "Registry":
        """The installed plugins, and some that no package offers: classes or objects."""
        registry = cls()
        for plugin in plugins:
            registry.entry_of(plugin if isinstance(plugin, type) else type(plugin))
        return registry

    def names(self, kind: str) -> list[str]:
        return sorted({entry.name for entry in self.entries if entry.kind == kind})

    def entry(self, kind: str, name: str) -> Entry:
        claims = [entry for entry in self.entries if (entry.kind, entry.name) == (kind, name)]
        if not claims:
            raise unknown(kind, name, self.names(kind))
        entry = min(claims, key=lambda claim: claim.error is not None)
        if entry.error:
            raise PluginError(f"The {kind} {name!r} (from {entry.package}) cannot be used: {entry.error}")
        return entry

    def load(self, entry: Entry) -> type[Plugin]:
        """The entry's class, imported now if it was offered as a string."""
        base = KINDS[str(entry.kind)]
        try:
            found = resolve_name(entry.target) if isinstance(entry.target, str) else entry.target
            if not (isinstance(found, type) and issubclass(found, base)):
                raise TypeError(f"{found!r} is not a subclass of lexchain.plugin.{base.__name__}")
            options_of(found)
        except (Exception, SystemExit) as error:
            raise PluginError(
                f"The {entry.kind} {entry.name!r} (from {entry.package}) cannot be loaded: "
                f"{type(error).__name__}: {error}"
            ) from error
        return found

    def saved_class(self, kind: str, name: str, package: str) -> type[Plugin]:
        """The class that a model names. Another package's plugin of that name will not do."""
        for entry in self.entries:
            if (entry.kind, entry.name, entry.package) == (kind, name, package):
                return self.load(entry)
        remedy = (
            f"Install the package {package}."
            if package
            else "It came from no package: give it again, with --plugin FILE or load(path, plugins=[...])."
        )
        raise PluginError(f"The model needs the {kind} {name!r}, which is not installed. {remedy}")

    def entry_of(self, plugin_class: type[Plugin]) -> Entry:
        """The entry for a class. One that no package offers is added under its own name."""
        path = f"{plugin_class.__module__}:{plugin_class.__qualname__}"
        for entry in self.entries:
            if entry.target in (plugin_class, path) and not entry.error:
                return entry
        name = snake_case(plugin_class.__name__)
        while name in self.names(plugin_class.kind):
            name = f"my_{name}"
        self.entries.append(Entry(plugin_class.kind, name, plugin_class, ""))
        return self.entries[-1]

    def create(self, kind: str, value: str | Spec | Sum) -> Any:
        """A new, unfitted plugin from its spec."""
        spec = parse(value) if isinstance(value, str) else value
        if isinstance(spec, Sum):
            if kind != "representation":
                raise LexchainError(f"Only representations can be joined with '+', and {spec} is a {kind}.")
            parts = [self.create(kind, part) for _, part in spec.terms]
            return Join(parts=parts, weights=[weight for weight, _ in spec.terms])
        entry = self.entry(kind, spec.name)
        plugin_class = self.load(entry)
        declared = options_of(plugin_class)
        given = dict(zip(declared, spec.arguments, strict=False))
        if len(given) < len(spec.arguments) or given.keys() & spec.options.keys():
            raise LexchainError(
                f"{spec} has too many values. Its options are: {', '.join(declared) or 'none'}."
            )
        given |= spec.options
        for name in given.keys() & declared.keys():
            if nested := _plugin_kind(declared[name].annotation):
                given[name] = self._create_nested(nested, given[name])
        plugin = plugin_class(**given)
        plugin._registered = (entry.name, entry.package)
        return plugin

    def _create_nested(self, kind: str, value: Any) -> Any:
        if isinstance(value, list):
            return [self._create_nested(kind, item) for item in value]
        return value if value == Spec("none") and "none" not in self.names(kind) else self.create(kind, value)

    def spec_of(self, plugin: Plugin) -> Spec | Sum:
        """The spec that makes this plugin: its name and the options that are not at their defaults."""
        if isinstance(plugin, Join):
            terms: list[tuple[float, Spec]] = []
            for weight, part in zip(plugin.weights, map(self.spec_of, plugin.parts), strict=True):
                terms += (
                    [(weight * w, s) for w, s in part.terms] if isinstance(part, Sum) else [(weight, part)]
                )
            return Sum(tuple(terms))
        declared = options_of(type(plugin))
        changed = {
            name: self.printable(value)
            for name, value in option_values(plugin).items()
            if declared[name].required or repr(value) != repr(declared[name].default)
        }
        return Spec(self.entry_of(type(plugin)).name, (), changed)

    def printable(self, value: Any) -> Any:
        """An option's value with its plugins turned into specs."""
        if isinstance(value, list | tuple):
            return [self.printable(item) for item in value]
        return self.spec_of(value) if isinstance(value, Plugin) else value

    def canonical(self, kind: str, value: Any) -> str:
        """The one printed form of a spec or a plugin object, checked."""
        if isinstance(value, type) and issubclass(value, Plugin):
            value = value()
        plugin = self.create(kind, value) if isinstance(value, str | Spec | Sum) else value
        if not isinstance(plugin, KINDS[kind]):
            base = KINDS[kind].__name__
            raise LexchainError(f"The {kind} must be a spec or a lexchain.plugin.{base}, not {value!r}.")
        return render(self.spec_of(plugin))


def _plugin_kind(annotation: Any) -> str | None:
    """The kind of plugin that an option of this type holds, if any."""
    if isinstance(annotation, type) and issubclass(annotation, Plugin):
        return annotation.kind
    return next(filter(None, map(_plugin_kind, get_args(annotation))), None)


def _settle_clashes(entries: list[Entry]) -> list[Entry]:
    """Built-in names stay built-in. Other packages that share a name both lose it, so order never decides."""

    def settle(entry: Entry) -> Entry:
        rivals = [
            other.package
            for other in entries
            if (other.kind, other.name) == (entry.kind, entry.name) and other.target != entry.target
        ]
        if not rivals or entry.error or entry.package == OWN_PACKAGE:
            return entry
        return replace(
            entry, error=f"the name is also taken by {', '.join(rivals)}. Rename or uninstall one."
        )

    return [settle(entry) for entry in entries]
