"""The chooser's loops. Each takes a row's candidates with their scores, from high to low."""

import numpy as np

from lexchain.data.codesets import NONE
from lexchain.runtime.kernels import kernel

#: A coefficient for each term, with nothing to learn from: a score above 0 means yes, and the best code is likelier.
GUESS = np.array([-1.0, 3, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0])
TERMS = len(GUESS)


@kernel
def _fill_terms(codes: np.ndarray, scores: np.ndarray, rates: np.ndarray, out: np.ndarray) -> None:
    crowd = 0.0
    for rank in range(len(codes)):
        # The inverse sinh, which tames the long tails of naive Bayes.
        out[rank, 1] = own = np.sign(scores[rank]) * np.log(abs(scores[rank]) + np.sqrt(scores[rank] ** 2 + 1))
        crowd += max(own + 0.5, 0.0)
    for rank in range(len(codes)):
        own, rate = out[rank, 1], rates[codes[rank]]
        out[rank, 0] = 1
        out[rank, 2], out[rank, 3], out[rank, 4] = max(own + 0.7, 0.0), max(own + 0.3, 0.0), max(own - 0.2, 0.0)
        out[rank, 5], out[rank, 6], out[rank, 12] = out[0, 1], out[1, 1], crowd
        out[rank, 7], out[rank, 8], out[rank, 9] = rank == 0, rank == 1, np.sqrt(rank)
        out[rank, 10], out[rank, 11] = rate, rate * own


@kernel
def terms(candidates: np.ndarray, scores: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """Rows x candidates x what a chance is judged by."""
    out = np.empty((len(scores), scores.shape[1], TERMS))
    for row in range(len(scores)):
        _fill_terms(candidates[row], scores[row], rates, out[row])
    return out


@kernel
def chances(
    candidates: np.ndarray, scores: np.ndarray, rates: np.ndarray, coefficients: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    out, own = np.empty(scores.shape), np.empty((scores.shape[1], TERMS))
    for row in range(len(scores)):
        _fill_terms(candidates[row], scores[row], rates, own)
        for rank in range(len(own)):
            odds = offsets[candidates[row, rank]]
            for term in range(TERMS):
                odds += own[rank, term] * coefficients[term]
            out[row, rank] = 1 / (1 + np.exp(-min(max(odds, -30.0), 30.0)))
    return out


@kernel
def take(
    candidates: np.ndarray, chances: np.ndarray, thresholds: np.ndarray, allows_none: bool
) -> tuple[np.ndarray, np.ndarray, int]:
    """Each row's codes in order, the chance that it has just those, and the most codes that a row got."""
    codes, whole, most = np.full(candidates.shape, NONE, np.int32), np.ones(len(candidates)), 1
    for row in range(len(candidates)):
        likeliest, count = 0, 0
        for rank in range(candidates.shape[1]):
            likeliest = rank if chances[row, rank] > chances[row, likeliest] else likeliest
        for rank in range(candidates.shape[1]):
            code, chance = candidates[row, rank], chances[row, rank]
            is_taken = chance >= thresholds[code] or (rank == likeliest and not allows_none)
            whole[row] *= chance if is_taken else 1 - chance
            if is_taken:
                place, count = count, count + 1
                while place and codes[row, place - 1] > code:
                    codes[row, place], place = codes[row, place - 1], place - 1
                codes[row, place] = code
        most = max(most, count)
    return codes, whole, most
