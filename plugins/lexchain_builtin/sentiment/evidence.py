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
    """Text `rows[i]` holds `forms[i]`, a plain or a negated word, which counts for `weights[i]`.

    `tones` is each text's orientation according to a lexicon.
    """

    rows: np.ndarray
    forms: np.ndarray
    weights: np.ndarray
    labels: np.ndarray
    tones: np.ndarray

    @classmethod
    def gather(cls, groups: Groups, labels: np.ndarray, lexicon: np.ndarray) -> "Evidence":
        passage, rated = groups.passage, groups.rated
        rows, forms = passage.rows[rated], groups.forms[rated]
        weights = groups.emphasis[rated]
        tones = np.bincount(passage.rows, groups.look_up(with_negations(lexicon)), len(passage))
        # A word counts once in a text, however often it is repeated.
        _, first, same = np.unique(
            rows.astype(np.int64) << 32 | forms, return_index=True, return_inverse=True
        )
        return cls(
            rows[first], forms[first], np.minimum(np.bincount(same, weights), 1), labels, np.sign(tones)
        )

    def orientations(self, prior: np.ndarray, taught: np.ndarray) -> np.ndarray:
        """Words x (plain, negated), in bits, from the labels of the `taught` texts alone."""
        pleased = self._pleasure(taught)[self.rows]
        weights = self.weights * taught[self.rows]
        counts = np.array(
            [np.bincount(self.forms, weights * side, 2 * len(prior)) for side in (pleased, 1 - pleased)]
        )
        totals = counts.sum(axis=1, keepdims=True)
        if not totals.all():
            return with_negations(prior)
        counts = (counts * totals.mean() / totals).reshape(2, -1, 2)
        plain = _updated(prior, *counts[:, :, 0])
        negated = _updated(-prior - CARRIED_OVER * (plain - prior), *counts[:, :, 1])
        return np.column_stack([plain, negated])

    def _pleasure(self, taught: np.ndarray) -> np.ndarray:
        """Each text's class, from 0 for the least pleased to 1 for the most. Classes come without names."""
        labels, tones = self.labels[taught], self.tones[taught]
        sizes = np.bincount(labels, minlength=self.labels.max() + 1)
        if np.count_nonzero(sizes) < 2:
            return np.zeros(len(self.labels))
        places = np.bincount(labels, tones - tones.mean(), len(sizes)) / (sizes + USUAL_TEXTS)
        # With nothing to go by, the later class is the more pleased: negative, positive; 0, 1; bad, good.
        places = places + 1e-9 * np.arange(len(sizes))
        return ((places - places[sizes > 0].min()) / np.ptp(places[sizes > 0]))[self.labels]


def with_negations(orientations: np.ndarray) -> np.ndarray:
    return np.column_stack([orientations, -orientations])


def _updated(prior: np.ndarray, pleased: np.ndarray, displeased: np.ndarray) -> np.ndarray:
    """PMI(word, pleased) - PMI(word, displeased), smoothed towards `prior`."""
    odds = np.exp2(np.clip(prior, -50, 50))
    return np.log2((pleased * (1 + odds) + PRIOR_TEXTS * odds) / (displeased * (1 + odds) + PRIOR_TEXTS))
