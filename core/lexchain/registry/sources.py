"""The code behind a plugin's answers, in a form that a model can keep and compare on any machine."""

import ast
import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from textwrap import dedent
from tokenize import TokenError

from lexchain.contracts.kinds import Plugin

# lexchain keeps its answers by `state_version`. The releases of the others differ in rounding at most.
_STEADY = {"lexchain", "lexchain_builtin", "numpy", "scipy", "numba", "annotated_types", *sys.stdlib_module_names}
_LARGEST_DATA_FILE = 2**24
_CONSTANTS = (bool, int, float, str)


def sources_of(plugin: Plugin) -> dict[str, str]:
    """The release of each library that it uses, and a digest of each file of code or data that is its author's."""
    found = _Sources()
    for library in getattr(plugin, "relies_on", ()):
        found.add_module(library)
    for base in type(plugin).__mro__:
        if base.__module__ == "__main__" or base.__module__.partition(".")[0] not in _STEADY:
            found.add_class(base, "its" if base is type(plugin) else f"its base {base.__name__}'s")
    return found.marks


class _Sources:
    def __init__(self) -> None:
        self.marks: dict[str, str] = {}
        self._own_packages: set[str] = set()
        self._read: set[Path] = set()

    def add_class(self, plugin_class: type, whose: str) -> None:
        module = getattr(sys.modules.get(plugin_class.__module__), "__dict__", {})
        self._own_packages.add(plugin_class.__module__.partition(".")[0])
        if module.get("__file__") and plugin_class.__module__ != "__main__":
            self._add_file(Path(module["__file__"]), f"{whose} code", module.get("__source__"))
        # All that is known of a class in a script or a notebook, where the rest of the code is about other things.
        with suppress(OSError, SyntaxError, TokenError):
            members = vars(plugin_class).items()
            lines = [f"{name} = {value!r}" for name, value in members if name.isupper() and type(value) in _CONSTANTS]
            lines += [dedent(inspect.getsource(value)) for _, value in members if inspect.isfunction(value)]
            self.marks[f"{whose} class"] = _digest(ast.parse("\n".join(lines)))

    def add_module(self, name: str) -> None:
        """Found without being imported, so that an import inside a function counts whether it has run or not."""
        top, *inner = name.split(".")
        spec = None
        with suppress(ImportError, ValueError):
            spec = None if top in _STEADY else find_spec(top)
        if spec is None or not (places := spec.submodule_search_locations or filter(None, [spec.origin])):
            return
        for place in map(Path, places):
            if top not in self._own_packages and (release := _release(top, place.parent)):
                self.marks.setdefault(*release)
            else:
                self._add_path(place.joinpath(*inner), f"the module {name}")

    def _add_path(self, stem: Path, title: str) -> None:
        for path in (stem / "__init__.py", stem.with_suffix(".py")):
            if path.is_file():
                self._add_file(path, title)

    def _add_file(self, path: Path, title: str, source: bytes | None = None) -> None:
        if path in self._read:
            return
        self._read.add(path)
        try:
            tree = ast.parse(path.read_bytes() if source is None else source)
        except (OSError, SyntaxError, ValueError):  # Compiled, or inside a zip.
            return
        self.marks[title] = _digest(tree)
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                self._add_data(path.parent, node.value)
            for level, name in _imports(node):
                if not level:
                    self.add_module(name)
                elif level <= len(path.parents):
                    self._add_path(path.parents[level - 1].joinpath(*name.split(".")), f"the module .{name}")

    def _add_data(self, folder: Path, name: str) -> None:
        """A file beside the code that the code names, such as a word list."""
        with suppress(OSError):
            if re.fullmatch(r"\w[\w /-]*\.\w+", name) and (folder / name).stat().st_size <= _LARGEST_DATA_FILE:
                content = (folder / name).read_bytes().replace(b"\r\n", b"\n")
                self.marks[f"the file {name}"] = sha256(content).hexdigest()


def _imports(node: ast.AST) -> Iterator[tuple[int, str]]:
    """The number of leading dots and the name of each module that a statement may import."""
    if isinstance(node, ast.Import):
        yield from ((0, alias.name) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        parent = [node.module] if node.module else []
        yield from ((node.level, name) for name in [*parent, *(".".join([*parent, one.name]) for one in node.names)])


def _release(module: str, folder: Path) -> tuple[str, str] | None:
    """The name and version of the distribution that installed a module into a folder."""
    # importlib.metadata takes half a second to answer this. The likeliest name goes first.
    for record in sorted(
        folder.glob("*.dist-info/RECORD"), key=lambda path: module.lower() not in path.parts[-2].lower()
    ):
        with suppress(OSError):
            files = b"\n" + record.read_bytes()
            if any(f"\n{module}{end}".encode() in files for end in "/."):
                name, _, version = record.parent.stem.partition("-")
                return name.lower(), version
    return None


def _digest(tree: ast.AST) -> str:
    """Blind to comments, docstrings and layout. Empty fields are left out, as each Python adds some."""
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [
                line for line in body if not (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
            ]
    parts: list[object] = []
    for node in ast.walk(tree):
        for field, value in ast.iter_fields(node):
            items = value if isinstance(value, list) else [] if value is None else [value]
            if items:
                parts.append([field, *(type(item).__name__ if isinstance(item, ast.AST) else item for item in items)])
    return sha256(ascii(parts).encode()).hexdigest()


def changes(saved: dict[str, str], now: dict[str, str]) -> list[str]:
    """What differs, in words. What only one side has follows from a change that is listed, or from packaging."""
    return [
        f"{title} has changed" if " " in title else f"{title} was {mark} and is {now.get(title, 'no longer used')}"
        for title, mark in saved.items()
        if now.get(title, mark if " " in title else None) != mark
    ]
