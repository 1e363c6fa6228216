"""Finding what packages and files offer, so that a broken one hurts nobody else."""

import configparser
import os
import re
import sys
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import RLock
from typing import Any

import entrypoints
import pluggy

from lexchain.contracts import hookspecs
from lexchain.errors import PluginError, cause, unknown

OWN_PACKAGE = GROUP = "lexchain"

# Threads that diverted the output at once could restore it in the wrong order.
_one_import_at_a_time = RLock()


@dataclass(frozen=True)
class Entry:
    """One offer of one package. With no kind, it records that the whole package is broken.

    What came from a `file` or from Python has an empty `package`.
    """

    kind: str | None
    name: str
    target: Any
    package: str
    version: str | None = None
    error: str | None = None
    file: str = ""

    def __str__(self) -> str:
        origin = self.package or self.file
        return f"{self.kind} {self.name!r}" + (f" (from {origin})" if origin else "")


def installed_packages() -> list[tuple[str, Callable[[], list[Entry]]]]:
    """The package behind each entry point, with the call that imports it and lists its offers."""
    packages: dict[str, list[Callable[[], list[Entry]]]] = {}
    for distribution, text in _entry_point_files():
        package = re.sub(r"[-_.]+", "-", distribution.name).lower()
        # An editable install can leave its metadata in two places, and the first on the path counts.
        if package not in packages:
            packages[package] = [partial(entries_of, load, package, distribution.version) for load in _loaders(text)]
    return [(package, offers) for package in sorted(packages) for offers in packages[package]]


def _entry_point_files() -> Iterator[tuple[entrypoints.Distribution, str]]:
    """Each is read by itself, since entrypoints' own search ends at the first that is damaged."""
    for place in sys.path:
        if not isinstance(place, str):  # An import passes over it too.
            continue
        with suppress(OSError, ValueError, zipfile.BadZipFile):
            root: Any = zipfile.Path(place) if os.path.isfile(place) else Path(place)
            for name in sorted(item.name for item in root.iterdir() if item.name.endswith((".dist-info", ".egg-info"))):
                with suppress(OSError, KeyError):
                    text = (root / name / "entry_points.txt").read_bytes().decode("utf-8-sig", "replace")
                    yield entrypoints.Distribution.from_name_version(name.rpartition(".")[0]), text


def _loaders(text: str) -> list[Callable[[], object]]:
    if f"[{GROUP}]" not in text:
        return []
    config = entrypoints.CaseSensitiveConfigParser(delimiters="=", interpolation=None)
    try:
        config.read_string(text, "entry_points.txt")
    except configparser.Error as error:
        return [partial(_refuse, f"it is damaged. Install it again, or remove it. {error}")]
    targets = sorted(set(config[GROUP].values())) if config.has_section(GROUP) else []
    return [partial(_load, target) for target in targets]


def _load(target: str) -> object:
    return entrypoints.EntryPoint.from_string(target, GROUP).load()


def _refuse(reason: str) -> object:
    raise PluginError(reason)


def entries_of(load: Callable[[], object], package: str, version: str | None) -> list[Entry]:
    """What the hooks of the module that `load` returns offer, or else what is wrong with it."""
    try:
        with importing():
            offers = offers_of(load())
        if not offers:
            raise PluginError(
                "it registers nothing. Its entry point must name a module with a hook, such as "
                "lexchain_representations, that is marked @hookimpl and returns names and classes."
            )
    except PluginError as error:
        return [Entry(None, package, None, package, version, str(error))]
    return [Entry(kind, name, target, package, version) for kind, name, target in offers]


def offers_of(module: object) -> list[tuple[str, str, Any]]:
    """The kind, name and target of all that a module's hooks return, through a plugin manager of its own."""
    manager = pluggy.PluginManager("lexchain")
    manager.add_hookspecs(hookspecs)
    manager.register(module)
    marked = {caller.name for caller in manager.get_hookcallers(module) or ()}
    for hook in sorted(marked - set(hookspecs.HOOKS.values())):
        raise PluginError(str(unknown("hook", hook, hookspecs.HOOKS.values())))
    offers = []
    for kind, hook in hookspecs.HOOKS.items():
        if hook not in marked and hasattr(module, hook):
            raise PluginError(f"its hook {hook} lacks the decorator @hookimpl, from lexchain.plugin.")
        for offer in getattr(manager.hook, hook)():
            if not isinstance(offer, Mapping):
                raise PluginError(f"its hook {hook} must return a dict of names, not {offer!r}.")
            for name, target in offer.items():
                if not (isinstance(name, str) and re.fullmatch(r"\w[\w.-]*", name)):
                    raise PluginError(f"its {kind} {name!r} needs a name of letters, digits, '_' and '-'.")
                offers.append((kind, name, target))
    return offers


@contextmanager
def importing() -> Iterator[None]:
    """Run somebody's import. What it prints goes to standard error, and however it ends is a PluginError."""
    with _one_import_at_a_time, output_diverted():
        try:
            yield
        except (PluginError, KeyboardInterrupt):
            raise
        except BaseException as error:
            raise PluginError(cause(error)) from error


@contextmanager
def output_diverted() -> Iterator[None]:
    """Send standard output to standard error, so that a plugin's prints cannot spoil a result."""
    with ExitStack() as restore:
        with suppress(OSError, AttributeError):  # A process need not have standard streams.
            sys.stdout.flush()
            output = os.dup(1)
            restore.callback(os.close, output)
            restore.callback(os.dup2, output, 1)
            restore.callback(sys.stdout.flush)
            os.dup2(2, 1)  # Compiled code and subprocesses write to the descriptor.
        with redirect_stdout(sys.stderr):
            yield
