"""Counts that all workers share, and their text for Prometheus."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, product
from multiprocessing.sharedctypes import RawArray

import numpy as np

from lexchain.model.decisions import Reason

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
PATHS = ("/predict", "/explain", "other")
STATUSES = (200, 400, 401, 403, 404, 405, 413, 422, 500, 503)
BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, float("inf"))

_NAMES = [
    *product(["requests"], PATHS, STATUSES),
    *product(["bucket"], PATHS, range(len(BUCKETS))),
    *product(["seconds"], PATHS),
    *product(["texts"], (False, True), range(len(Reason))),
    *("batches", "swaps", "restarts", "model", "stale"),
]
_PLACES: dict[object, int] = {name: place for place, name in enumerate(_NAMES)}

Sample = tuple[Mapping[str, object], float]


class Board:
    """A row of numbers for each worker, in shared memory. Only that worker writes to it, so it needs no lock."""

    def __init__(self, workers: int) -> None:
        self.workers, self._memory = workers, RawArray("d", workers * len(_NAMES))

    @property
    def rows(self) -> np.ndarray:
        return np.frombuffer(self._memory).reshape(self.workers, -1)

    def models(self) -> Counter[str]:
        """How many workers serve each model."""
        return Counter(f"{int(number):012x}" for number in self.rows[:, _PLACES["model"]] if number)

    def exposition(self, in_doubt: bool, window_texts: int) -> str:
        total: dict[object, float] = dict(zip(_NAMES, self.rows.sum(axis=0).tolist(), strict=True))
        texts: dict[tuple[str, str], float] = defaultdict(float)
        for has_promise, reason in product((False, True), Reason):
            decision = reason.decision if has_promise or reason is Reason.RULE else "none"
            texts[decision, (has_promise and reason.shown) or "none"] += total["texts", has_promise, reason]
        requests = [({"path": p, "status": s}, total["requests", p, s]) for p, s in product(PATHS, STATUSES)]
        decided = [({"decision": decision, "reason": reason}, count) for (decision, reason), count in texts.items()]
        models = [({"id": name}, workers) for name, workers in self.models().items()]
        lines = [
            *_family("requests_total", "counter", "Requests answered.", requests),
            *_family("request_seconds", "histogram", "Time from a request's head to its response.", []),
            *(line for path in PATHS[:2] for line in _histogram(path, total)),
            *_family("texts_total", "counter", "Texts that /predict answered.", decided),
            *_family("batches_total", "counter", "Calls of the model for /predict.", [({}, total["batches"])]),
            *_family("drift", "gauge", "1 while drift puts the promise in doubt.", [({}, in_doubt)]),
            *_family("drift_window_texts", "gauge", "Texts that drift is judged on.", [({}, window_texts)]),
            *_family("model_workers", "gauge", "Workers that serve each model.", models),
            *_family("model_swaps_total", "counter", "Models that workers swapped in.", [({}, total["swaps"])]),
            *_family("model_stale", "gauge", "1 while the model file cannot be loaded.", [({}, total["stale"] > 0)]),
            *_family("worker_restarts_total", "counter", "Workers that died.", [({}, total["restarts"])]),
        ]
        return "\n".join(lines) + "\n"


class Tally:
    """One worker's row. It outlives the worker, so that no counter ever falls."""

    def __init__(self, board: Board, worker: int) -> None:
        self._row = board.rows[worker]
        self._cells = self._row.data  # For single numbers, several times as fast as the array.

    def answered(self, path: str, status: int, seconds: float) -> None:
        path, cells = path if path in PATHS else "other", self._cells
        cells[_PLACES["requests", path, status]] += 1
        cells[_PLACES["bucket", path, bisect_left(BUCKETS, seconds)]] += 1
        cells[_PLACES["seconds", path]] += seconds

    def scored(self, reasons: np.ndarray, has_promise: bool) -> None:
        start = _PLACES["texts", has_promise, 0]
        self._row[start : start + len(Reason)] += np.bincount(reasons, minlength=len(Reason))
        self._row[_PLACES["batches"]] += 1

    def serving(self, model: int, is_stale: bool) -> None:
        self._row[_PLACES["swaps"]] += self._row[_PLACES["model"]] not in (0, model)
        self._row[[_PLACES["model"], _PLACES["stale"]]] = model, is_stale

    def died(self) -> None:
        self._row[_PLACES["restarts"]] += 1
        self._row[[_PLACES["model"], _PLACES["stale"]]] = 0


def _family(name: str, kind: str, meaning: str, samples: Iterable[Sample]) -> list[str]:
    head = [f"# HELP lexchain_{name} {meaning}", f"# TYPE lexchain_{name} {kind}"]
    return head + [_line(name, *sample) for sample in samples]


def _histogram(path: str, total: Mapping[object, float]) -> Iterator[str]:
    counts = list(accumulate(total["bucket", path, bucket] for bucket in range(len(BUCKETS))))
    for bound, count in zip([*BUCKETS[:-1], "+Inf"], counts, strict=True):
        yield _line("request_seconds_bucket", {"path": path, "le": bound}, count)
    yield _line("request_seconds_sum", {"path": path}, total["seconds", path])
    yield _line("request_seconds_count", {"path": path}, counts[-1])


def _line(name: str, labels: Mapping[str, object], value: float) -> str:
    """No label comes from a client or a model's classes, so none needs escaping."""
    pairs = ",".join(f'{label}="{text}"' for label, text in labels.items())
    return f"lexchain_{name}{f'{{{pairs}}}' if pairs else ''} {float(value):.15g}"
