"""Several codes for each row, as a matrix whose rows hold the codes' numbers in order, and then NONE."""

from collections.abc import Sequence

import numpy as np

#: The number of a blank label, and of no answer.
NONE = -1


def from_pairs(rows: np.ndarray, codes: np.ndarray, height: int) -> np.ndarray:
    """From each code of each row, in any order."""
    rows, codes = np.divmod(np.unique(rows.astype(np.int64) << 32 | codes), 1 << 32)
    places = np.arange(len(rows)) - np.searchsorted(rows, rows)
    sets = np.full((height, places.max(initial=0) + 1), NONE, np.int32)
    sets[rows, places] = codes
    return sets


def pairs(answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row and the number of every code. One class for each row will do too."""
    given = answers != NONE
    return given.nonzero()[0], answers[given]


def shared_codes(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row and the number of every code that both sides give."""
    if one.ndim == 1:
        return pairs(np.where(one == other, one, NONE))
    return pairs(np.where((one[:, :, None] == other[:, None, :]).any(axis=2), one, NONE))


def as_matrix(answers: np.ndarray, width: int) -> np.ndarray:
    """Rows x codes: whether each row has each code."""
    matrix = np.zeros((len(answers), width), bool)
    matrix[pairs(answers)] = True
    return matrix


def widened(sets: np.ndarray, width: int) -> np.ndarray:
    return np.pad(sets, [(0, 0), (0, max(0, width - sets.shape[1]))], constant_values=NONE)


def stacked(parts: Sequence[np.ndarray]) -> np.ndarray:
    """The rows of all parts, which may be of one class or of several codes each."""
    if parts[0].ndim == 2:
        width = max(part.shape[1] for part in parts)
        parts = [part if part.shape[1] == width else widened(part, width) for part in parts]
    return np.concatenate(parts)


def with_rows(answers: np.ndarray, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """A copy in which some rows have other answers."""
    both = stacked([answers, others])
    both[rows] = both[len(answers) :]
    return both[: len(answers)]


def renumbered(answers: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """With each code given its place's number, which several may share."""
    if answers.ndim == 1:
        return np.append(numbers, NONE)[answers]
    rows, codes = pairs(answers)
    return from_pairs(rows, numbers[codes], len(answers))


def signatures(answers: np.ndarray) -> np.ndarray:
    """One number for each row, which equal answers share."""
    if answers.ndim == 1:
        return answers.astype(np.int64)
    mixed = (answers + 1).astype(np.uint64)
    for _ in range(2):
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    return mixed.sum(axis=1).view(np.int64)


def leading(sets: np.ndarray, width: int) -> np.ndarray:
    """One class for each row: its rarest code, or the commonest of all for a row with none."""
    counts = np.bincount(pairs(sets)[1], minlength=width)
    rarest = sets[np.arange(len(sets)), np.append(counts, len(sets) + 1)[sets].argmin(axis=1)]
    return np.where(rarest == NONE, counts.argmax(), rarest).astype(np.int64)
