"""An exact sequential test that few of the rows left to the model are wrong. It knows no model and no file.

The model's answers to a pool are frozen. Each draw takes one of the answers still there, with a chance in
proportion to its mass: its rows times its lift, which is at least 1. If W wrong rows are still there, among a mass
M, then a draw's `wrong / lift` has the mean W / M. So a bettor's wealth, multiplied at each draw by

    1 + stake * (W / M - wrong / lift),

is a martingale, and reaches 1 / risk with a chance of at most `risk` (Ville's inequality). At each draw, W was the
wrong rows that are left now plus those found since. Wealth rises with W, so all counts of rows left that would have
made the bettor rich are ruled out together, whenever one looks and whichever other answers people have coded.
"""

import math
from bisect import bisect_left
from functools import cached_property

import numpy as np

#: The first attempt's share of the risk. The later ones share the rest.
FIRST_SHARE = 0.9


def risk_of(attempt: int, risk: float) -> float:
    """Over the attempts 1, 2, 3 and so on, these sum to `risk`."""
    return risk * (FIRST_SHARE if attempt == 1 else (1 - FIRST_SHARE) / (attempt * (attempt - 1)))


class Audit:
    """Arrays have a place for each of the file's distinct answers. Those outside the pool have a `lift` of 0."""

    def __init__(self, rows: np.ndarray, lift: np.ndarray, risk: float, seed: list[int]) -> None:
        self.rows, self.lift, self.risk, self._seed = rows, lift, risk, seed
        self.pool, self.mass = lift > 0, rows * lift
        #: The answers that can still be drawn, and those that no person has coded.
        self.there, self.uncoded = self.pool.copy(), self.pool.copy()
        self.draws: list[tuple[int, float, float]] = []
        #: For each answer that has left: how many draws it was there for.
        self.left: dict[int, int] = {}
        #: Whether any decision on an answer, and whether each one, says that the model is wrong.
        self.ever_wrong, self.always_wrong = np.zeros((2, len(rows)), bool)

    def upcoming(self) -> int:
        """The next draw: the first answer still there in a race of exponential clocks, which have no memory."""
        leaders = self._order[: len(self.left) + 1]
        return int(leaders[self.there[leaders].argmax()])

    def draw(self, answer: int, stake: float) -> None:
        self.draws.append((answer, stake, float(self.mass.sum(where=self.there))))
        self._leave(answer)

    def record(self, answer: int, wrong: list[bool]) -> None:
        """What each decision that stands on an answer says. So a change counts against the model, never for it."""
        self._leave(answer)
        self.uncoded[answer] = not wrong
        self.ever_wrong[answer], self.always_wrong[answer] = any(wrong), bool(wrong) and all(wrong)

    @property
    def rows_left(self) -> int:
        return int(self.rows.sum(where=self.uncoded))

    def allowed(self, max_error: float) -> int:
        """The most wrong rows that keep the promise."""
        return math.floor(max_error * self.rows_left + 1e-9)

    def passes(self, max_error: float) -> bool:
        return self.rules_out(self.allowed(max_error) + 1)

    def rules_out(self, wrong_rows: int) -> bool:
        """Whether fewer than this many of the uncoded rows are shown to be wrong."""
        return wrong_rows > self.rows_left or self.wealth(wrong_rows).max() >= -math.log(self.risk)

    def most_wrong(self) -> int:
        """The upper confidence bound on the wrong rows among the uncoded."""
        return bisect_left(range(1, self.rows_left + 2), True, key=self.rules_out)

    def wealth(self, wrong_rows: int, *, hopeful: bool = False) -> np.ndarray:
        """Its logarithm at the start and after each draw, if so many uncoded rows are wrong.

        An answer that has left but has no decision counts in whichever way is worst, or as right if `hopeful`.
        """
        if not self.draws:
            return np.zeros(1)
        drawn, stakes, masses = np.array(self.draws).T
        drawn, gone, when = drawn.astype(int), np.array(list(self.left)), np.array(list(self.left.values()))
        open_ = self.uncoded[gone] & (not hopeful)
        found, unknown = (
            np.bincount(when, self.rows[gone] * mask, len(drawn) + 1).cumsum()
            for mask in (self.always_wrong[gone], open_)
        )
        there = np.maximum(wrong_rows + found[-1] - found[:-1] - unknown[:-1], 0)
        wrong = self.ever_wrong[drawn] | (self.uncoded[drawn] & (not hopeful))
        return np.append(0, np.log1p(stakes * (there / masses - wrong / self.lift[drawn])).cumsum())

    def _leave(self, answer: int) -> None:
        self.left.setdefault(answer, len(self.draws))
        self.there[answer] = False

    @cached_property
    def _order(self) -> np.ndarray:
        pool = np.flatnonzero(self.pool)
        return pool[np.argsort(np.random.default_rng(self._seed).exponential(size=len(pool)) / self.mass[pool])]
