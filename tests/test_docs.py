"""Runs the examples in the README and the docs, a page at a time, as a reader would."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(<!-- not run -->\n)?^```(\w*)\n(.*?)^```$", re.M | re.S)


def examples(page):
    blocks = BLOCK.findall(text := page.read_text("utf-8"))
    fenced = [(language, code) for skipped, language, code in blocks if language in ("sh", "python") and not skipped]
    return fenced + [("sh", line) for line in re.findall(r"`(lexchain [^`]*examples/[^`]*)`", BLOCK.sub("", text))]


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_examples_run(page, tmp_path, request):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    if any("data/" in code for _, code in examples(page)):
        (tmp_path / "data").symlink_to(request.getfixturevalue("shared") / "data")
    script = ["import subprocess"]
    for language, code in examples(page):
        script.append(code if language == "python" else f"subprocess.run(['bash', '-ec', {code!r}], check=True)")
    (tmp_path / "page.py").write_text("\n".join(script), "utf-8")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere_and_every_table_is_filled(page):
    text = page.read_text("utf-8")
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", BLOCK.sub("", text))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert re.findall(r"<!-- ([\w-]+) -->\s*<!-- /", text) == []


@pytest.mark.parametrize("name", ["commands", "python", "builtins"])
def test_the_generated_references_are_current(name):
    pages = runpy.run_path(str(ROOT / "scripts" / "write_references.py"))["PAGES"]
    written = (ROOT / "docs" / "reference" / f"{name}.md").read_text("utf-8")
    assert written == pages[name](), "Run `python scripts/write_references.py`."
