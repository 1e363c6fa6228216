"""A named copy of the plugin template."""

import re
from dataclasses import dataclass
from keyword import iskeyword
from pathlib import Path

from lexchain.errors import LexchainError, unknown
from lexchain.files import writing_to
from lexchain.hookspecs import HOOKS
from lexchain.kinds import KINDS, snake_case
from lexchain.registry import Registry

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


def new_plugin(folder: Path, kind: str) -> Scaffold:
    """Write an installable package. In `lexchain-endings` or `endings`, its plugin is `endings`."""
    if kind not in KINDS:
        raise unknown("kind", kind, KINDS)
    name = re.sub(r"[-_. ]+", "_", snake_case(folder.resolve().name)).strip("_").removeprefix("lexchain_")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise LexchainError(
            f"Cannot name a plugin after {folder}. Start the folder's name with a letter, "
            "and use only a to z, digits, '-' and '_'."
        )
    package = f"lexchain-{name.replace('_', '-')}"
    for entry in Registry().entries:
        if name == "builtin" or ((entry.kind, entry.name) == (kind, name) and entry.package != package):
            raise LexchainError(f"The name {name!r} is taken by {entry.package}. Choose another folder name.")
    files = _render(kind, name, package)
    with writing_to(folder):
        for path in files:
            if (folder / path).exists():
                raise LexchainError(f"{folder / path} already exists. Choose a new or empty folder.")
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, "utf-8")
    return Scaffold(name, package, folder / IMPLEMENTATION.replace("bm25", name))


def _render(kind: str, name: str, package: str) -> dict[str, str]:
    template = _template()
    source = template / (IMPLEMENTATION if kind == "representation" else f"other_kinds/{kind}.py")
    implementation = source.read_text("utf-8")
    class_name = name.title().replace("_", "")
    if iskeyword(class_name) or re.search(rf"import .*\b{class_name}\b", implementation):
        class_name = f"My{class_name}"
    # Only a chain with WordNet uses its measure.
    flag, argument = ("--chain cber ", 'chain="cber", ') if kind == "measure" else ("", "")
    words = {
        "--representation wvtf": f"{flag}--{kind} {RIVALS[kind]}",
        "representation=": f"{argument}{kind}=",
        "lexchain_representations": HOOKS[kind],
        "representation": kind,
        "lexchain-bm25": package,
        "bm25": name,
        "Bm25": class_name,
    }
    files = {
        path: re.sub("|".join(words), lambda word: words[word[0]], (template / path).read_text("utf-8"))
        for path in FRAME
    }
    files[IMPLEMENTATION] = re.sub(r"(?m)^class \w+", f"class {class_name}", implementation)
    return {path.replace("bm25", name): text for path, text in files.items()}


def _template() -> Path:
    """Inside the package when it came from a wheel, and at the top of the checkout otherwise."""
    packaged = Path(__file__).with_name("plugin_template")
    return packaged if packaged.is_dir() else Path(__file__).parents[2] / "plugin_template"
