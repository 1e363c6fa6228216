"""A named copy of the plugin template."""

import re
from dataclasses import dataclass
from keyword import iskeyword
from pathlib import Path

from lexchain.contracts.hookspecs import HOOKS
from lexchain.contracts.kinds import KINDS, snake_case
from lexchain.errors import LexchainError, unknown
from lexchain.registry.pluginfile import PluginFile
from lexchain.registry.registry import Registry
from lexchain.runtime.files import writing_to

IMPLEMENTATION = "src/lexchain_bm25/plugin.py"
# These name the plugin and its kind, and are otherwise the same for every kind.
FRAME = ("pyproject.toml", "README.md", "src/lexchain_bm25/__init__.py", "tests/test_plugin.py")

RIVALS = {
    "tokenizer": "words",
    "stemmer": "porter",
    "representation": "wvtf",
    "measure": "wup",
    "classifier": "svm",
    "reliability": "margin",
}


@dataclass(frozen=True)
class Scaffold:
    name: str
    package: str
    implementation: Path


def new_plugin(folder: Path, kind: str, source: Path | None = None) -> Scaffold:
    """Write an installable package. In `lexchain-endings` or `endings`, its plugin is `endings`.

    With a `source` file, the package offers that file's first plugin, under its own name.
    """
    if kind not in KINDS:
        raise unknown("kind", kind, KINDS)
    name = re.sub(r"[-_. ]+", "_", snake_case(folder.resolve().name)).strip("_").removeprefix("lexchain_")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise LexchainError(
            f"Cannot name a plugin after {folder}. Start the folder's name with a letter, "
            "and use only a to z, digits, '-' and '_'."
        )
    package = f"lexchain-{name.replace('_', '-')}"
    own = PluginFile(source) if source else None
    module, kind, name = (name, str(own.entries[0].kind), own.entries[0].name) if own else (name, kind, name)
    for entry in Registry().entries:
        if module == "builtin" or ((entry.kind, entry.name) == (kind, name) and entry.package != package):
            raise LexchainError(f"The name {name!r} is taken by {entry.package}. Choose another name.")
    files = _render(kind, name, module, package, own)
    with writing_to(folder):
        for path in files:
            if (folder / path).exists():
                raise LexchainError(f"{folder / path} already exists. Choose a new or empty folder.")
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, "utf-8")
    return Scaffold(name, package, folder / IMPLEMENTATION.replace("bm25", module))


def _render(kind: str, name: str, module: str, package: str, own: PluginFile | None) -> dict[str, str]:
    template = _template()
    source = template / (IMPLEMENTATION if kind == "representation" else f"other_kinds/{kind}.py")
    implementation = source.read_text("utf-8")
    class_name = name.title().replace("_", "")
    if iskeyword(class_name) or re.search(rf"import .*\b{class_name}\b", implementation):
        class_name = f"My{class_name}"
    implementation = re.sub(r"(?m)^class \w+", f"class {class_name}", implementation)
    if own:
        if len(own.entries) > 1 or not isinstance(own.entries[0].target, type):
            raise LexchainError(f"{own.path} must define one plugin class. Add others to the package's hook later.")
        implementation, class_name = own.source.decode("utf-8-sig"), own.entries[0].target.__name__
    # Only a chain with WordNet uses its measure.
    flag, argument = ("--chain cber ", 'chain="cber", ') if kind == "measure" else ("", "")
    words = {
        "--representation wvtf": f"{flag}--{kind} {RIVALS[kind]}",
        "representation=": f"{argument}{kind}=",
        "lexchain_representations": HOOKS[kind],
        "representation": kind,
        "lexchain-bm25": package,
        "lexchain_bm25": f"lexchain_{module}",
        "bm25 =": f"{module} =",
        "bm25": name,
        "Bm25": class_name,
    }
    files = {
        path: re.sub("|".join(words), lambda word: words[word[0]], (template / path).read_text("utf-8"))
        for path in FRAME
    }
    files[IMPLEMENTATION] = implementation
    return {path.replace("bm25", module): text for path, text in files.items()}


def _template() -> Path:
    """Inside the package when it came from a wheel, and at the top of the checkout otherwise."""
    packaged = Path(__file__).parents[1] / "plugin_template"
    return packaged if packaged.is_dir() else Path(__file__).parents[3] / "plugin_template"
