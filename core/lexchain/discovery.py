"""Finding what installed packages offer, so that a broken one hurts nobody else."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import entrypoints
import pluggy

from lexchain import hookspecs


@dataclass(frozen=True)
class Entry:
    """One offer of one package. With no kind, it records that the whole package is broken."""

    kind: str | None
    name: str
    target: Any
    package: str
    version: str | None = None
    error: str | None = None


def installed_entries() -> list[Entry]:
    entries = []
    for point in entrypoints.get_group_all("lexchain"):
        package, version = (point.distro.name, point.distro.version) if point.distro else (point.name, None)
        entries += entries_of(point.load, package.replace("_", "-"), version)
    return entries


def entries_of(load: Callable[[], object], package: str, version: str | None) -> list[Entry]:
    """Call the hooks of the module that `load` returns, with a plugin manager of its own."""
    manager = pluggy.PluginManager("lexchain")
    manager.add_hookspecs(hookspecs)
    try:
        manager.register(load())
        manager.check_pending()
        return [
            Entry(kind, name, target, package, version)
            for kind, hook in hookspecs.HOOKS.items()
            for offer in getattr(manager.hook, hook)()
            for name, target in offer.items()
        ]
    except (Exception, SystemExit) as error:
        return [Entry(None, package, None, package, version, f"{type(error).__name__}: {error}")]
