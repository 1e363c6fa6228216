"""Drift in a stream: the latest distinct texts, compared with the reference again and again."""

from multiprocessing.sharedctypes import RawArray

import numpy as np

from lexchain.gate import drift
from lexchain.gate.drift import Evidence, Verdict
from lexchain.gate.promise import Promise

#: So many ordinary texts raise an alarm with a chance of at most FALSE_ALARMS, even with a look after each one.
HORIZON = 100_000
#: The level of each of the two tests in one look, by the union bound.
LEVEL = drift.FALSE_ALARMS / (2 * HORIZON)
#: No alarm begins on fewer texts, so that a few test requests to a new server do not hold up the real ones.
LEAST_TEXTS = 50
SLOTS_PER_TEXT = 8

_CLOCK, _IN_DOUBT = range(2)


class Window:
    """Each text has the slot that its key picks, and the window is the `size` slots that were written last.

    So a copy of a text only takes the place of the one before it. Processes that are started with a window share it,
    and need no lock: a race can cost a few texts of the sample, as a clash of keys does. Each text is kept under the
    `model` that judged it, any number but 0, so a new model starts afresh.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self._state, self._memory = RawArray("q", 2), RawArray("q", 4 * SLOTS_PER_TEXT * size)

    @property
    def _table(self) -> np.ndarray:
        """Each slot's time, model, confidence and familiarity."""
        return np.frombuffer(self._memory, np.int64).reshape(4, -1)

    def add(self, model: int, keys: np.ndarray, confidence: np.ndarray, familiarity: np.ndarray) -> None:
        # Texts that come together are taken in the order of their keys, so that a sorted file shows no trend.
        keys, rows = np.unique(keys, return_index=True)
        times, models, *values = self._table
        slots, now = keys % len(times), self._state[_CLOCK]
        self._state[_CLOCK] = now + len(rows)
        values[0][slots], values[1][slots] = confidence[rows], familiarity[rows]
        times[slots], models[slots] = np.arange(now, now + len(rows)), model

    def evidence(self, model: int, least: int = 0) -> Evidence:
        """That of the latest texts: `size` of them, or `least` if that is more."""
        times, models, confidence, familiarity = self._table
        slots, count = np.flatnonzero(models == model), max(self.size, least)
        if len(slots) > count:
            slots = slots[np.argpartition(times[slots], -count)[-count:]]
        return Evidence.of(confidence[slots], familiarity[slots])

    def in_doubt(self, model: int) -> bool:
        """What the last look found."""
        return self._state[_IN_DOUBT] == model

    def look(self, model: int, promise: Promise, least: int = 0) -> Verdict:
        """A doubt lasts until the window passes the milder check of one batch, so that it does not flicker."""
        evidence, doubted = self.evidence(model, least), self.in_doubt(model)
        level, verdict = drift.FALSE_ALARMS if doubted else LEVEL, Verdict("unchecked")
        if promise.terms.expected_share and evidence.rows >= LEAST_TEXTS:
            verdict = drift.compare(promise.reference, evidence, promise.terms.max_error, level)
        if verdict.drifted != doubted:
            self._state[_IN_DOUBT] = model * verdict.drifted
        return verdict
