"""The moving window on simulated streams: its false alarms, and how soon it sees a shift and recovers."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from common import markdown_table

from lexchain.gate.drift import Evidence, compare
from lexchain.gate.steps import in_steps
from lexchain.gate.window import HORIZON, Window

MAX_ERROR, SIZE, LOOK = 0.05, 1_000, 50
REFERENCES = (200, 1_000, 10_000)


def texts(random: np.random.Generator, count: int, strays: float = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Keys, confidences and familiarities. A stray has values from the lowest 2% of each."""
    scale = np.where(random.random(count) < strays, 0.02, 1)
    return random.integers(2**63, size=count), *in_steps(random.random((2, count)) * scale)


def start(random: np.random.Generator, rows: int) -> tuple[Window, Any]:
    terms = SimpleNamespace(max_error=MAX_ERROR, expected_share=1)
    return Window(SIZE), SimpleNamespace(reference=Evidence.of(*texts(random, rows)[1:]), terms=terms)


def until(
    drifted: bool, window: Window, promise: Any, random: np.random.Generator, most: int, strays: float = 0
) -> float:
    """The texts that it takes to reach that verdict."""
    for count in range(LOOK, most + 1, LOOK):
        window.add(1, *texts(random, LOOK, strays))
        if window.look(1, promise).drifted == drifted:
            return count
    return np.inf


def trips_batch_check(random: np.random.Generator, rows: int) -> bool:
    window, promise = start(random, rows)
    for _ in range(HORIZON // LOOK):
        window.add(1, *texts(random, LOOK))
        if compare(promise.reference, window.evidence(1), MAX_ERROR).drifted:
            return True
    return False


def delays(random: np.random.Generator, rows: int, strays: float) -> tuple[float, float]:
    window, promise = start(random, rows)
    window.add(1, *texts(random, SIZE))
    seen = until(True, window, promise, random, 5 * SIZE, strays)
    window.add(1, *texts(random, SIZE, strays))
    return seen, until(False, window, promise, random, 5 * SIZE)


def simulate(streams: int) -> str:
    random, lines = np.random.default_rng(0), []
    for rows in REFERENCES:
        alarms = sum(until(True, *start(random, rows), random, HORIZON) < np.inf for _ in range(streams))
        naive = sum(trips_batch_check(random, rows) for _ in range(streams // 4))
        found = [np.median([delays(random, rows, strays) for _ in range(21)], axis=0) for strays in (0.05, 0.1, 0.3, 1)]
        seen = [f"{texts:,.0f}" if texts < np.inf else "missed" for texts, _ in found]
        lines.append(
            [f"{rows:,}", f"{alarms} of {streams}", f"{naive} of {streams // 4}", *seen, f"{found[-1][1]:,.0f}"]
        )
    shifts = [f"Texts to see {share} strays" for share in ("5%", "10%", "30%", "100%")]
    headers = ["Calibration rows", "Streams with a false alarm", "The same with `predict`'s check", *shifts]
    return markdown_table([*headers, "Texts to recover"], lines)
