"""From names to plugins and back."""

import logging
import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, reduce
from inspect import isabstract
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from lexchain.contracts.kinds import KINDS, Plugin, snake_case
from lexchain.contracts.options import options_of
from lexchain.contracts.spec import Spec, Sum, render
from lexchain.errors import LexchainError, PluginError, unknown
from lexchain.registry import factory
from lexchain.registry.discovery import OWN_PACKAGE, Entry, importing, installed_packages
from lexchain.registry.pluginfile import PluginFile


class Registry:
    """The plugins that one run can use. There is no global one.

    Other packages are imported only when a name is not built in, or when all names are asked for.
    """

    def __init__(self) -> None:
        self._files: list[PluginFile] = []
        self._unpackaged: list[Entry] = []

    @classmethod
    def with_plugins(cls, plugins: Iterable[Any]) -> "Registry":
        """The installed plugins, and some that no package offers: Python files, classes or objects."""
        registry = cls()
        for plugin in [plugins] if isinstance(plugins, str | os.PathLike | type | Plugin) else plugins:
            if isinstance(plugin, str | os.PathLike):
                registry._add_file(PluginFile(Path(plugin)))
            elif isinstance(plugin, Plugin):
                registry.entry_of(type(plugin))
            elif isinstance(plugin, type) and issubclass(plugin, Plugin):
                registry.entry_of(plugin)
            else:
                raise LexchainError(f"A plugin is given as a Python file or a plugin class, not {plugin!r}.")
        return registry

    def _add_file(self, file: PluginFile) -> None:
        if any(file.source == other.source for other in self._files):
            return
        for entry in file.entries:
            for rival in self._claims(entry.kind, entry.name):
                if rival.package in ("", OWN_PACKAGE):
                    raise PluginError(f"The {entry} has the name of the {rival}. Rename it.")
                logging.getLogger("lexchain").warning(f"The {entry} is used in place of {rival.package}'s.")
        self._files.append(file)

    def __getstate__(self) -> dict[str, Any]:
        # What is installed is found again, so that no unrelated package can keep a model from pickling.
        return {"_files": self._files, "_unpackaged": self._unpackaged}

    @cached_property
    def _packages(self) -> list[Any]:
        return installed_packages()

    @cached_property
    def _built_in(self) -> list[Entry]:
        entries = [entry for name, offers in self._packages if name == OWN_PACKAGE for entry in offers()]
        # The core offers this one itself, since it wraps the transformers that are given as objects.
        version = entries[0].version if entries else None
        return [
            *entries,
            Entry("representation", "sklearn", "lexchain.contracts.scikit:Vectorizer", OWN_PACKAGE, version),
        ]

    @cached_property
    def _third_party(self) -> list[Entry]:
        entries = [entry for name, offers in self._packages if name != OWN_PACKAGE for entry in offers()]
        return [_settle(entry, self._built_in + entries) for entry in entries]

    def _each(self) -> Iterator[Entry]:
        """The entries, in the order in which they win a name."""
        yield from self._built_in
        for file in self._files:
            yield from file.entries
        yield from self._unpackaged
        yield from self._third_party

    def _claims(self, kind: str | None, name: str) -> Iterator[Entry]:
        return (entry for entry in self._each() if (entry.kind, entry.name) == (kind, name))

    @property
    def entries(self) -> list[Entry]:
        return list(self._each())

    def names(self, kind: str) -> list[str]:
        return sorted({entry.name for entry in self._each() if entry.kind == kind})

    def offers(self, kind: str, name: str) -> bool:
        return any(self._claims(kind, name))

    def entry(self, kind: str, name: str) -> Entry:
        entry = next(self._claims(kind, name), None)
        if entry is None:
            raise self.unknown(kind, name, self.names(kind))
        if entry.error:
            raise PluginError(f"The {entry} cannot be used: {entry.error}")
        return entry

    def unknown(self, what: str, name: str, valid: Iterable[str]) -> LexchainError:
        """The error for a name that nothing offers. A broken package may be why."""
        broken = [f"\n  {entry.package}: {entry.error}" for entry in self._each() if entry.kind is None]
        hint = "\nIt may belong to a package that is broken:" + "".join(broken) if broken else ""
        return LexchainError(f"{unknown(what, name, valid)}{hint}")

    def load(self, entry: Entry) -> type[Plugin]:
        """The entry's class, imported now if it was offered as a string."""
        base, found = KINDS[str(entry.kind)], _already_imported(entry.target)
        try:
            if isinstance(found, str):
                with importing():
                    found = resolve_name(found)
            if not (isinstance(found, type) and issubclass(found, base)):
                raise PluginError(f"{found!r} is not a subclass of lexchain.plugin.{base.__name__}.")
            if isabstract(found):
                raise PluginError(f"it must define {' and '.join(sorted(found.__abstractmethods__))}.")
            options_of(found)
        except PluginError as error:
            raise PluginError(f"The {entry} cannot be loaded: {error}") from error
        return found

    def saved_class(self, kind: str, name: str, package: str, has_sources: bool = False) -> type[Plugin]:
        """The class that a model names. Another package's plugin of that name will not do.

        One from a file may since have become a package. With `has_sources`, the model can tell if it is the same.
        """
        for entry in self._claims(kind, name):
            if entry.package == package and not isinstance(entry.target, Plugin):
                return self.load(entry)
        needs = f"The model needs the {kind} {name!r}"
        if package:
            for entry in self._each():
                if entry.package == package and entry.kind is None:
                    raise PluginError(f"{needs} from the package {package}, which is broken: {entry.error}")
            if any(entry.package == package for entry in self._each()):
                raise PluginError(
                    f"{needs}, which is not installed: this release of {package} lacks it. "
                    "Install the release that `lexchain info` names."
                )
            raise PluginError(f"{needs}, which is not installed. Install the package {package}.")
        # A class's name in the registry depends on what else was installed, and its own name does not.
        for entry in self._each():
            given = not entry.package and entry.kind == kind and isinstance(entry.target, type)
            if given and re.fullmatch(f"(my_)*{re.escape(snake_case(entry.target.__name__))}", name):
                return self.load(entry)
        for entry in self._third_party:
            own_name = getattr(entry.target, "__name__", None) or re.split("[:.]", str(entry.target))[-1]
            if entry.kind == kind and name in (entry.name, snake_case(own_name)) and not entry.error:
                if not has_sources:
                    logging.getLogger("lexchain").warning(f"{needs}, which came from a file. Using the {entry}.")
                return self.load(entry)
        raise PluginError(
            f"{needs}, which came from no package, and a model never runs a file. "
            "Give it again, with --plugin FILE or load(path, plugins=[...])."
        )

    def entry_of(self, plugin_class: type[Plugin]) -> Entry:
        """The entry for a class. One that no package offers is added under its own name."""
        for entry in self._each():
            if _already_imported(entry.target) is plugin_class and entry.kind == plugin_class.kind:
                return entry
        name = snake_case(plugin_class.__name__)
        while self.offers(plugin_class.kind, name):
            name = f"my_{name}"
        self._unpackaged.append(Entry(plugin_class.kind, name, plugin_class, ""))
        return self._unpackaged[-1]

    def keep(self, plugin: Plugin, stem: str) -> Entry:
        """Give a name, such as `lookup_1`, to an object that no spec can describe."""
        for entry in self._unpackaged:
            if entry.target is plugin or (isinstance(entry.target, Plugin) and factory.alike(entry.target, plugin)):
                return entry
        number = 1
        while self.offers(plugin.kind, f"{stem}_{number}"):
            number += 1
        self._unpackaged.append(Entry(plugin.kind, f"{stem}_{number}", plugin, ""))
        return self._unpackaged[-1]

    def create(self, kind: str, value: Any) -> Any:
        """A new, unfitted plugin from its spec, or from an object that a slot takes."""
        return factory.create(self, kind, value)

    def spec_of(self, plugin: Plugin) -> Spec | Sum:
        """The spec that makes this plugin: its name and the options that are not at their defaults."""
        return factory.spec_of(self, plugin)

    def printable(self, value: Any) -> Any:
        """An option's value with its plugins turned into specs."""
        return factory.printable(value, self.spec_of)

    def canonical(self, kind: str, value: Any) -> str:
        """The one printed form of a spec or an object, checked. This registry can `create` from it."""
        return render(self.spec_of(self.create(kind, value)))


def _already_imported(target: Any) -> Any:
    """The class that a "module:Class" string names, if that takes no import. Otherwise the target itself."""
    if not isinstance(target, str):
        return target
    module, _, path = target.partition(":")
    return (
        reduce(lambda owner, name: getattr(owner, "__dict__", {}).get(name), path.split("."), sys.modules.get(module))
        or target
    )


def _settle(entry: Entry, entries: list[Entry]) -> Entry:
    """Built-in names stay built-in. Other packages that share a name both lose it, so order never decides."""
    rivals = [
        other.package
        for other in entries
        if (other.kind, other.name) == (entry.kind, entry.name)
        and (other.package != entry.package or other.target != entry.target)
    ]
    if not rivals or entry.error:
        return entry
    return replace(entry, error=f"the name is also taken by {', '.join(rivals)}. Rename or uninstall one.")
