import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PUBLIC = {"lexchain", "lexchain.plugin", "lexchain.wordnet", "lexchain.testing"}


def imports(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield from (f"lexchain.{a.name}" for a in node.names) if node.module == "lexchain" else [node.module]


def test_the_core_never_imports_the_built_ins():
    found = set(imports("core"))
    assert "numpy" in found
    assert not {name for name in found if name.startswith("lexchain_builtin")}


def test_the_built_ins_import_only_public_modules():
    found = {name for name in imports("plugins") if name.split(".")[0] == "lexchain"}
    assert "lexchain.plugin" in found
    assert found <= PUBLIC


LAYERS = [
    ["errors", "limits"],
    ["runtime"],
    ["data"],
    ["tables", "wordnet"],
    ["contracts"],
    ["registry"],
    ["gate"],
    ["model"],
    ["validation"],
    ["tasks"],
    ["reports"],
    ["api", "web", "testing", "plugin"],
    ["cli"],
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


@pytest.mark.parametrize("folder", [path.parent.name for path in sorted(ROOT.glob("core/lexchain/*/__init__.py"))])
def test_a_folder_imports_only_those_above_it(folder):
    used = {name.split(".")[1] for name in imports(f"core/lexchain/{folder}") if name.startswith("lexchain.")}
    assert {name for name in used - {folder} if DEPTH[name] >= DEPTH[folder]} == set()


def test_the_gate_knows_no_plugin_and_no_table():
    assert not [name for name in imports("core/lexchain/gate") if re.match(r"lexchain\.(tables|contracts|reg)", name)]


def test_few_modules_lie_loose():
    assert len(list(ROOT.glob("core/lexchain/*.py"))) <= 8


def test_help_imports_nothing_heavy(modules_after):
    assert not modules_after("--help") & {"numpy", "polars", "pydantic", "numba", "sklearn"}


@pytest.mark.parametrize("flags", [[], ["--max-error", "0.3"]])
def test_predicting_does_not_import_scikit_learn(cli, modules_after, tmp_path, flags):
    cli("train", ROOT / "examples/tickets.csv", "-o", tmp_path / "m", *flags)
    loaded = modules_after("predict", tmp_path / "m", ROOT / "examples/new_tickets.csv")
    assert "numba" in loaded
    assert not loaded & {"sklearn", "nltk", "scipy.stats", "matplotlib"}
