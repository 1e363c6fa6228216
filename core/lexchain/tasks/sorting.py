"""Sorting unlabelled rows under codes, by moving each code's vector towards the rows that lie nearest to it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lexchain.data.features import Features
from lexchain.data.ranking import highest
from lexchain.data.weights import Weights

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ROUNDS = 4
EVEN_ROUNDS = 8
#: A row is shared among this many codes at most, and softly by this share of the usual range of their scores.
CANDIDATES = 8
SOFTNESS = 0.07
SCORES_AT_ONCE = 2**24
#: How firmly one known row holds its code's vector, from loose to firm. About this many more halve its freedom.
HOLDS = (0.3, 0.75)
HALVING_ROWS = 6
#: A hold will do if it keeps this share of the first answers, each weighed by how clear it was.
LEAST_KEPT = 0.85
#: Codes whose sizes diverge less than this from equal ones are drawn this far towards them.
MOST_UNEVENNESS = 0.26
EVENNESS = 0.95


@dataclass(frozen=True, eq=False)
class Ranking:
    """Each unlabelled row's nearest codes, nearest first, with their scores in units of the softness."""

    codes: np.ndarray
    scores: np.ndarray

    @property
    def leads(self) -> np.ndarray:
        return self.scores[:, 0] - self.scores[:, 1]

    @property
    def shares(self) -> np.ndarray:
        shares = np.exp(self.scores - self.scores[:, :1])
        return shares / shares.sum(axis=1, keepdims=True)

    @property
    def clarity(self) -> np.ndarray:
        """From 0 for a row that could go either way to 1 for a clear one."""
        return np.minimum(1, self.leads * self.leads.sum() / (np.square(self.leads).sum() or 1))

    def unevenness(self, width: int) -> float:
        """The Kullback-Leibler divergence of the codes' sizes from equal ones."""
        sizes = np.unique_counts(self.codes[:, 0])[1] / len(self.codes)
        return float((sizes * np.log(sizes * width)).sum())

    def evened(self, width: int) -> "Ranking":
        """With a bonus for the codes that get few rows: Sinkhorn's scaling, held back a little.

        The shares can then be twice as soft, since no code can swallow the others.
        """
        bonus, odds = np.zeros(width), np.exp((self.scores - self.scores[:, :1]) / 2)
        for _ in range(8):
            shares = odds * np.exp(bonus)[self.codes]
            sizes = np.bincount(self.codes.ravel(), (shares / shares.sum(axis=1, keepdims=True)).ravel(), width)
            bonus = EVENNESS * (bonus - np.log((sizes + 1) / (len(odds) / width + 1)))
        order, scores = highest(self.scores / 2 + bonus[self.codes], CANDIDATES)
        return Ranking(np.take_along_axis(self.codes, order, axis=1), scores)


def sort_rows(features: Features, known: "csr_array") -> Ranking:
    """`known` is codes x the first rows of `features`, with a row's weight under each of its codes, and none empty.

    Texts may gather by something other than their codes. Moving the vectors then overturns even the clear answers,
    so the loosest hold that keeps those is taken. Codes are drawn to equal sizes only if they come out near that.
    """
    space, width = _Space(features, known), known.shape[0]
    first = space.rank(space.anchors)
    looseness = (1 + HALVING_ROWS) / (np.diff(known.indptr) + HALVING_ROWS)

    def settle(hold: float, evenly: bool) -> Ranking:
        ranking, holds = first.evened(width) if evenly else first, 1 - (1 - hold) * looseness
        for _ in range(EVEN_ROUNDS if evenly else ROUNDS):
            # Unless sizes are held equal, a rare code would be carried off by a common one's unclear rows.
            directions = space.directions(ranking, np.ones(len(first.codes)) if evenly else ranking.clarity)
            ranking = space.rank(_scaled(space.anchors, holds) + _scaled(directions, 1 - holds))
            ranking = ranking.evened(width) if evenly else ranking
        return ranking

    for hold in HOLDS:
        ranking = settle(hold, evenly=False)
        if first.leads[ranking.codes[:, 0] == first.codes[:, 0]].sum() >= LEAST_KEPT * first.leads.sum():
            is_even = hold == HOLDS[0] and ranking.unevenness(width) < MOST_UNEVENNESS
            return settle(hold, evenly=True) if is_even else ranking
    return first


class _Space:
    """The rows, seen from the mean of the unlabelled ones. That mean is never subtracted, so that they stay sparse.

    A direction is a sum of rows, with one more column that counts how often the mean is to be taken off.
    """

    def __init__(self, features: Features, known: "csr_array") -> None:
        from scipy.sparse import csr_array

        self._rows, count = features[known.shape[1] :], len(features) - known.shape[1]
        self._mean = self._rows.premultiply(csr_array(np.full((1, count), 1 / count, np.float32))).toarray()[0]
        self._along_mean = self._rows @ self._mean
        self._known = _sums(features[: known.shape[1]], known)
        self.anchors = self._of_length_one(self._known)

    def directions(self, ranking: Ranking, weights: np.ndarray) -> "csr_array":
        """Towards each code's known rows and those that the ranking gives it."""
        from scipy.sparse import csr_array

        shares = ranking.shares
        rows, places = (shares > 0.05).nonzero()
        cells = (shares[rows, places] * weights[rows]).astype(np.float32), (ranking.codes[rows, places], rows)
        members = csr_array(cells, (self._known.shape[0], len(shares)))
        return self._of_length_one(self._known + _sums(self._rows, members))

    def rank(self, directions: "csr_array") -> Ranking:
        sums, counts = _apart(directions)
        weights, step = Weights(sums.T), max(1, SCORES_AT_ONCE // len(counts))
        constant = (sums @ self._mean - counts * np.square(self._mean).sum()).astype(np.float32)
        parts = []
        for start in range(0, len(self._rows), step):
            rows = slice(start, start + step)
            scores = (self._rows if step >= len(self._rows) else self._rows[rows]) @ weights
            scores -= self._along_mean[rows, None] * counts + constant
            parts.append(highest(scores, CANDIDATES))
        codes, scores = map(np.concatenate, zip(*parts, strict=True))
        spread = np.ptp(scores, axis=1).mean(dtype=np.float64)
        return Ranking(codes, scores.astype(np.float64) / (SOFTNESS * spread or 1))

    def _of_length_one(self, directions: "csr_array") -> "csr_array":
        sums, counts = _apart(directions)
        squares = sums.power(2).sum(axis=1) - 2 * counts * (sums @ self._mean) + counts**2 * np.square(self._mean).sum()
        return _scaled(directions, squares.clip(1e-6) ** -0.5)


def _sums(features: Features, members: "csr_array") -> "csr_array":
    from scipy.sparse import csr_array, hstack

    return hstack([features.premultiply(members), csr_array(members.sum(axis=1)[:, None])], "csr")


def _scaled(directions: "csr_array", factors: np.ndarray) -> "csr_array":
    scaled = directions.copy()
    scaled.data *= np.repeat(factors, np.diff(directions.indptr))
    return scaled


def _apart(directions: "csr_array") -> tuple[Any, np.ndarray]:
    return directions[:, :-1], directions[:, -1:].toarray()[:, 0]
