import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.skipif(not os.environ.get("CI"), reason="downloads every dependency: set CI=true to run it")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_clean_install_runs_the_main_commands(source, tmp_path):
    def run(*command):
        done = subprocess.run(list(map(str, command)), cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    package, uv = f"git+{ROOT.as_uri()}", (sys.executable, "-m", "uv")
    if source == "wheel":
        run(*uv, "build", ROOT, "--out-dir", "dist")
        (package,) = (tmp_path / "dist").glob("*.whl")
    run(*uv, "venv", "--python", sys.executable, "clean")
    run(*uv, "pip", "install", "--python", "clean/bin/python", package)
    lexchain, tickets = "clean/bin/lexchain", ROOT / "examples" / "tickets.csv"
    run(lexchain, "train", tickets, "-o", "model")
    run(lexchain, "predict", "model", tickets, "-o", "coded.xlsx")
    assert json.loads(run(lexchain, "evaluate", "model", "coded.xlsx", "--json"))["accuracy"] > 0.95
    assert [entry for entry in json.loads(run(lexchain, "plugins", "--json")) if entry["error"]] == []
    run(lexchain, "train", tickets, "--chain", "cber", "-o", "model")
    run(lexchain, "plugins", "new", "my_plugin")
