import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PUBLIC = {"lexchain", "lexchain.plugin", "lexchain.wordnet", "lexchain.testing"}


def imports(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield node.module


def test_the_core_never_imports_the_built_ins():
    found = set(imports("core"))
    assert "numpy" in found
    assert not {name for name in found if name.startswith("lexchain_builtin")}


def test_the_built_ins_import_only_public_modules():
    found = {name for name in imports("plugins") if name.split(".")[0] == "lexchain"}
    assert "lexchain.plugin" in found
    assert found <= PUBLIC


def modules_after(*arguments):
    code = "import sys; from lexchain.cli import run; assert not run(sys.argv[1:]); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split())


def test_help_imports_nothing_heavy():
    assert not modules_after("--help") & {"numpy", "polars", "pydantic", "numba", "sklearn"}


@pytest.mark.parametrize("flags", [[], ["--max-error", "0.3"]])
def test_predicting_does_not_import_scikit_learn(cli, tmp_path, flags):
    cli("train", ROOT / "examples/tickets.csv", "-o", tmp_path / "m", *flags)
    loaded = modules_after("predict", tmp_path / "m", ROOT / "examples/new_tickets.csv")
    assert "numba" in loaded
    assert not loaded & {"sklearn", "nltk", "scipy.stats", "matplotlib"}
