"""A word's orientation from its PMI with the training labels, on top of what other sources say."""

from dataclasses import dataclass

import numpy as np

from lexchain_builtin.sentiment.groups import Groups

# The other sources weigh as much as this many labelled texts that hold the word.
PRIOR_TEXTS = 2.0
# How much of what the labels say of a word carries over, turned round, to its negation.
CARRIED_OVER = 0.25
# A class's tone is averaged with this many texts of the usual tone, so that a tiny class is no pole.
USUAL_TEXTS = 5


@dataclass(frozen=True, eq=False)
class Evidence:
    """Text `rows[i]`, which is `pleased[i]` from 0 to 1, holds `forms[i]`: a plain or a negated word."""

    rows: np.ndarray
    forms: np.ndarray
    weights: np.ndarray
    pleased: np.ndarray

    @classmethod
    def gather(cls, groups: Groups, labels: np.ndarray, lexicon: np.ndarray) -> "Evidence":
        """Classes come without names, so `lexicon`, an orientation for each word, puts them in order."""
        passage, rated = groups.passage, groups.rated
        tones = np.sign(np.bincount(passage.rows, groups.look_up(with_negations(lexicon)), len(passage)))
        # A word counts once in a text, however often it is repeated.
        pairs, same = np.unique_inverse(passage.rows[rated].astype(np.int64) << 32 | groups.forms[rated])
        rows, forms = np.divmod(pairs, 2**32)
        weights = np.minimum(np.bincount(same, groups.emphasis[rated]), 1)
        return cls(rows, forms, weights, _grades(labels, tones)[labels[rows]])

    def orientations(self, prior: np.ndarray, taught: np.ndarray) -> np.ndarray:
        """Words x (plain, negated), in bits, from the labels of the `taught` texts alone."""
        weights, sides = self.weights * taught[self.rows], (self.pleased, 1 - self.pleased)
        counts = np.array([np.bincount(self.forms, weights * side, 2 * len(prior)) for side in sides])
        totals = counts.sum(axis=1, keepdims=True)
        if not totals.all():
            return with_negations(prior)
        counts = (counts * totals.mean() / totals).reshape(2, -1, 2)
        plain = _updated(prior, *counts[:, :, 0])
        negated = _updated(-prior - CARRIED_OVER * (plain - prior), *counts[:, :, 1])
        return np.column_stack([plain, negated])


def with_negations(orientations: np.ndarray) -> np.ndarray:
    return np.column_stack([orientations, 0 - orientations])


def _grades(labels: np.ndarray, tones: np.ndarray) -> np.ndarray:
    """For each class, from 0 for the least pleased to 1 for the most, in even steps."""
    means = np.bincount(labels, tones - tones.mean()) / (np.bincount(labels) + USUAL_TEXTS)
    # In a tie the later class is the more pleased: negative, positive; 0, 1; bad, good.
    return np.argsort(np.argsort(means.round(9), kind="stable")) / max(len(means) - 1, 1)


def _updated(prior: np.ndarray, pleased: np.ndarray, displeased: np.ndarray) -> np.ndarray:
    """PMI(word, pleased) - PMI(word, displeased), smoothed towards `prior`."""
    odds = np.exp2(np.clip(prior, -50, 50))
    return np.log2((pleased * (1 + odds) + PRIOR_TEXTS * odds) / (displeased * (1 + odds) + PRIOR_TEXTS))
