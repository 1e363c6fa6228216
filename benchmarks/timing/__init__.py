"""The sections of the speed benchmark, and how they run a process and print a figure."""

import os
import subprocess
import sys
import time
from pathlib import Path

LEXCHAIN = str(Path(sys.executable).with_name("lexchain"))

# A child's peak memory starts from its parent's, so a small process starts the command.
_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def run(*command: object, **environment: str) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=os.environ | environment)
    if done.returncode not in (0, 3):  # 3 is a batch that drift sent to review.
        raise SystemExit(done.stderr)
    return done.stdout


def seconds_and_gigabytes(*command: object) -> tuple[float, float]:
    start = time.perf_counter()
    kilobytes = int(run(sys.executable, "-c", _PEAK, *command))
    return time.perf_counter() - start, kilobytes * 1024 / 1e9


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def ratio(value: float) -> str:
    return f"{value:,.0f}x" if value >= 20 else f"{value:.1f}x" if value >= 2 else f"{value:.2f}x"
