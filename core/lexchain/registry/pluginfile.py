"""A Python file of plugins, as `--plugin` takes it."""

import hashlib
import sys
from inspect import isabstract
from pathlib import Path
from types import ModuleType
from typing import Any

from lexchain.contracts.kinds import KINDS, snake_case
from lexchain.errors import PluginError, cause
from lexchain.registry.discovery import Entry, importing, offers_of


class PluginFile:
    """The file's offers: what its hooks return or, if it has none, the plugin classes that it defines."""

    def __init__(self, path: Path | str, source: bytes | None = None) -> None:
        self.path = path = Path(path)
        try:
            self.source = path.read_bytes() if source is None else source
        except OSError as error:
            raise PluginError(f"Cannot read the plugin file {path}: {error.strerror}.") from error
        try:
            with importing():
                module = self._run()
                offers = offers_of(module) or _defined_in(module)
        except PluginError as error:
            raise PluginError(f"The plugin file {path} cannot be used: {error}") from error
        if not offers:
            raise PluginError(
                f"The plugin file {path} defines no plugin. "
                "Subclass Representation, or another kind, from lexchain.plugin."
            )
        self.entries = [Entry(kind, name, target, "", file=str(path)) for kind, name, target in offers]

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker process runs the same source, even if the file has changed or is on another machine.
        return PluginFile, (self.path.as_posix(), self.source)

    def _run(self) -> ModuleType:
        # Named by its content, so that an edited file runs again and json.py does not replace json.
        name = f"lexchain_file_{hashlib.sha256(self.source).hexdigest()[:16]}"
        if name not in sys.modules:
            module = sys.modules[name] = ModuleType(name)
            module.__file__ = file = str(self.path.absolute())
            vars(module)["__source__"] = self.source
            try:
                exec(compile(self.source, file, "exec"), vars(module))
            except BaseException as error:
                del sys.modules[name]
                if isinstance(error, KeyboardInterrupt):
                    raise
                raise PluginError(cause(error, file)) from error
        return sys.modules[name]


def _defined_in(module: ModuleType) -> list[tuple[str, str, Any]]:
    return [
        (kind, snake_case(name), value)
        for name, value in vars(module).items()
        for kind, base in KINDS.items()
        if isinstance(value, type) and issubclass(value, base) and value.__module__ == module.__name__
        # An unfinished class is kept unless it is a base, so that using it says what it lacks.
        if name == value.__name__.lstrip("_") and not (isabstract(value) and value.__subclasses__())
    ]
