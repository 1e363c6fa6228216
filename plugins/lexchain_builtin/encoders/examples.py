"""The rows that fine-tuning learns from, and the ways in which it deals them."""

import numpy as np

BATCH_ROWS = 32
#: This many batches are sorted by length together: enough to leave little padding, and still to mix the rows.
SORTED_BATCHES = 8
ASIDE_SHARE = 0.1
FEWEST_ASIDE, MOST_ASIDE = 50, 1000
#: The classes' means come from about this many rows, and from at least `FEWEST_OF_EACH` where a class has them.
SAMPLE_ROWS = 512
FEWEST_OF_EACH = 10


class Examples:
    """`labels` holds a class for each row, or is a rows x codes matrix of bools."""

    def __init__(self, tokens: list[list[int]], labels: np.ndarray, weights: np.ndarray | None) -> None:
        weights = np.ones(len(labels)) if weights is None else weights
        self.tokens, self.labels, self.several = tokens, labels, labels.ndim == 2
        self.classes = labels.shape[1] if self.several else int(labels.max()) + 1
        self.rows = np.flatnonzero(weights)
        self.weights = (weights / weights[self.rows].mean()).astype(np.float32)
        self._lengths = np.array([len(text) for text in tokens])

    def texts(self, rows: np.ndarray) -> list[list[int]]:
        return [self.tokens[row] for row in rows]

    def class_sums(self, rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """For each class, the weighted sum of the vectors of those rows that have it."""
        weighted = vectors * self.weights[rows, None]
        return np.array([weighted[self._has(label)[rows]].sum(axis=0) for label in range(self.classes)])

    def shares(self) -> np.ndarray:
        return np.array([self.weights[self._has(label)].sum() for label in range(self.classes)]) / self.weights.sum()

    def split(self, random: "np.random.Generator") -> tuple[np.ndarray, np.ndarray]:
        """Rows to learn from, among them one of each class, and rows to check by. No text is in both."""
        numbers: dict[tuple[int, ...], int] = {}
        text = np.array([numbers.setdefault(tuple(tokens), len(numbers)) for tokens in self.tokens])
        free = np.setdiff1d(text[self.rows], text[self._first_of_each(random.permutation(self.rows), 1)])
        chosen = random.permutation(free)[: min(int(ASIDE_SHARE * len(free)), MOST_ASIDE)]
        aside = np.isin(text[self.rows], chosen if len(chosen) >= FEWEST_ASIDE else [])
        return self.rows[~aside], self._by_length(random.permutation(self.rows[aside])[:MOST_ASIDE])

    def some_of_each(self, rows: np.ndarray, random: "np.random.Generator") -> np.ndarray:
        count = max(FEWEST_OF_EACH, SAMPLE_ROWS // self.classes)
        return self._by_length(self._first_of_each(random.permutation(rows), count))

    def batches(self, rows: np.ndarray, random: "np.random.Generator") -> list[np.ndarray]:
        count = -(-len(rows) // BATCH_ROWS)
        mixed, batches = np.array_split(random.permutation(rows), count), []
        for start in range(0, count, SORTED_BATCHES):
            group = mixed[start : start + SORTED_BATCHES]
            batches += np.array_split(self._by_length(np.concatenate(group)), len(group))
        return [batches[number] for number in random.permutation(count)]

    def _has(self, label: int) -> np.ndarray:
        return self.labels[:, label] if self.several else self.labels == label

    def _first_of_each(self, rows: np.ndarray, count: int) -> np.ndarray:
        firsts = [rows[self._has(label)[rows]][:count] for label in range(self.classes)]
        return np.unique(np.concatenate([rows[:count], *firsts]))

    def _by_length(self, rows: np.ndarray) -> np.ndarray:
        return rows[np.argsort(self._lengths[rows], kind="stable")]
