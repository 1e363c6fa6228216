"""A digest of all that a chain's results depend on besides the data: its specs, code and files."""

import os
import sys
import sysconfig
from contextlib import suppress
from hashlib import file_digest, sha256
from itertools import islice
from pathlib import Path
from typing import Any

from lexchain.contracts.kinds import KINDS, Plugin, family
from lexchain.contracts.options import named_files
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.registry.stopwords import read_stop_words

# Past these, a folder is too large to vouch for, and a file is known by its size and time.
MOST_FILES = 5_000
HASHED_BYTES = 2**24

_LIBRARIES = {"site-packages", "dist-packages"}


def digest(*parts: Any) -> str:
    return sha256(ascii(parts).encode()).hexdigest()


class Provenance:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._slots: dict[tuple[str, str], str] = {}
        # The names of these folders spell out the version of every installed library.
        versions = [sorted(map(str, Path(folder).glob("*-info"))) for folder in sys.path]
        self._environment = digest(sys.version, versions, [_own_code(Path(folder)) for folder in sys.path])

    def of(self, chain: Chain) -> str:
        for slot, spec in chain:
            if (slot, spec) not in self._slots:
                plugins = family(self._registry.create(slot, spec)) if slot in KINDS else None
                found = read_stop_words(spec) if plugins is None else list(map(self._plugin, plugins))
                self._slots[slot, spec] = digest(spec, found)
        return digest(self._environment, [self._slots[pair] for pair in chain])

    def _plugin(self, plugin: Plugin) -> str:
        named = list(map(_contents, named_files(plugin)))
        homes = {_home(base) for base in type(plugin).__mro__ if issubclass(base, Plugin)}
        # A class or object from a live Python session may differ from any file.
        name, origin = plugin._registered
        if None in homes or (name and not origin):
            return _unique()
        return digest(type(plugin).__module__, named, sorted(_contents(home) for home in homes if home))


def _own_code(folder: Path) -> list[str]:
    """The modules and packages in a folder of the user's, any of which a plugin may import."""
    if not _LIBRARIES.isdisjoint(folder.parts) or folder.is_relative_to(sysconfig.get_path("stdlib")):
        return []
    packages = (marker.parent for marker in folder.glob("*/__init__.py"))
    return sorted(map(_contents, [*folder.glob("*.py"), *packages]))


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
