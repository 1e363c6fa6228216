"""Starting a server on loopback, and loading it with wrk."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import psutil

HERE = Path(__file__).parent
ONE_THREAD = dict.fromkeys(["LEXCHAIN_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")


@contextmanager
def server(module: str, *arguments: object) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", module, *map(str, arguments)]
    start = partial(subprocess.Popen, stdout=subprocess.PIPE, text=True, cwd=HERE.parent, env=os.environ | ONE_THREAD)
    with TemporaryFile("w+") as log, start(command, stderr=log) as run:
        try:
            ready = run.stdout.readline()
            if not ready.startswith("Ready at http://127.0.0.1:"):
                log.seek(0)
                raise SystemExit(f"{module} did not start: {log.read()}")
            yield ready.split()[-1], psutil.Process(run.pid)
        finally:
            run.terminate()


def body(*texts: str) -> str:
    return json.dumps({"texts": texts})


def write_cases(path: Path, cases: Iterable[Sequence[object]]) -> Path:
    path.write_text("".join("\t".join(map(str, case)) + "\n" for case in cases), "utf-8")
    return path


def wrk(url: str, cases: Path, connections: int, seconds: int, check: bool = False) -> dict[str, Any]:
    flags = [f"-t{connections if check else 1}", f"-c{connections}", f"-d{seconds}s", "--timeout=10s"]
    command = ["wrk", *flags, "-s", HERE / "load.lua", url, "--", cases, "check" if check else "count"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()[-1])
