"""A digest of all that a chain's results depend on besides the data: its specs, code and files."""

import os
import re
import sys
from contextlib import suppress
from hashlib import file_digest, sha256
from importlib.machinery import PathFinder
from itertools import islice
from pathlib import Path
from typing import Any

from lexchain.chain import Chain
from lexchain.kinds import KINDS, Plugin, family
from lexchain.options import named_files, option_values
from lexchain.registry import Registry
from lexchain.stopwords import read_stop_words

# Past these, a folder is too large to vouch for, and a file is known by its size and time.
MOST_FILES = 5_000
HASHED_BYTES = 2**24

_LIBRARIES = {"site-packages", "dist-packages"}
_IMPORTS = re.compile(rb"^[ \t]*(?:from +(\w+)|import +([\w., ]+))", re.MULTILINE)


def digest(*parts: Any) -> str:
    return sha256(ascii(parts).encode()).hexdigest()


class Fingerprints:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._slots: dict[tuple[str, str], str] = {}
        self._sources: dict[Path, tuple[str, set[Path]]] = {}
        # The names of these folders spell out the version of every installed library.
        versions = [sorted(map(str, Path(folder).glob("*-info"))) for folder in sys.path]
        self._environment = digest(sys.version, versions)

    def of(self, chain: Chain) -> str:
        for slot, spec in chain:
            if (slot, spec) not in self._slots:
                plugins = family(self._registry.create(slot, spec)) if slot in KINDS else None
                found = read_stop_words(spec) if plugins is None else list(map(self._plugin, plugins))
                self._slots[slot, spec] = digest(spec, found)
        return digest(self._environment, [self._slots[pair] for pair in chain])

    def _plugin(self, plugin: Plugin) -> str:
        named = list(map(_contents, named_files(list(option_values(plugin).values()))))
        homes = {_home(base) for base in type(plugin).__mro__ if issubclass(base, Plugin)}
        # A class or object from a live Python session may differ from any file.
        name, origin = plugin._registered
        if None in homes or (name and not origin):
            return _unique()
        # Follow the imports, since a plugin's behaviour can change in a helper module.
        waiting, code = {home for home in homes if home}, dict[Path, str]()
        while waiting := waiting - code.keys():
            home = waiting.pop()
            if home not in self._sources:
                self._sources[home] = _contents(home), self._imported_by(home)
            code[home], imported = self._sources[home]
            waiting |= imported
        return digest(type(plugin).__module__, named, sorted(code.values()))

    def _imported_by(self, home: Path) -> set[Path]:
        """The modules and packages that this one imports, but for installed libraries."""
        names = {
            name.split(b".")[0].decode()
            for path in ([home] if home.is_file() else home.rglob("*.py"))
            for single, several in _IMPORTS.findall(path.read_bytes())
            for name in (single + several).replace(b",", b" ").split()
        }
        folders = [str(home.parent), *sys.path]
        specs = (PathFinder.find_spec(name, folders) for name in names - sys.stdlib_module_names - {""})
        places = (place for spec in specs if spec for place in spec.submodule_search_locations or [str(spec.origin)])
        return {path for path in map(Path, places) if _LIBRARIES.isdisjoint(path.parts)}


def _home(plugin_class: type) -> Path | None:
    """The file or top package that defines a class."""
    module = sys.modules.get(plugin_class.__module__.partition(".")[0])
    place = next(iter(getattr(module, "__path__", [])), None) or getattr(module, "__file__", None)
    return Path(place) if place and os.path.exists(place) else None


def _contents(path: Path) -> str:
    inside = (Path(top, name) for top, _, names in os.walk(path) if "__pycache__" not in top for name in names)
    files = sorted(islice(inside, MOST_FILES)) if path.is_dir() else [path]
    with suppress(OSError):
        if len(files) < MOST_FILES:
            return digest([(str(file), _file(file)) for file in files if file.is_file()])
    return _unique()


def _file(path: Path) -> Any:
    if (status := path.stat()).st_size > HASHED_BYTES:
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns
    with open(path, "rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _unique() -> str:
    """For what cannot be vouched for: it matches no earlier run."""
    return os.urandom(16).hex()
