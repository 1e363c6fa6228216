"""What the meta-classifier is told about an answer."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lexchain.plugin import Answers, Corpus, Features, Training, Vocabulary, highest, kernel
from lexchain_builtin.classifiers.nb import Nb
from lexchain_builtin.reliabilities._neighbours import build_index, nearest

BEST_CLASSES = 8
# Second opinions are scored for this many rows x classes at a time.
SCORES_AT_ONCE = 2**23
#: What model files call the fields of `Memory`, in their order. To change it, give `meta` a migration.
SAVED_AS = ("stems", "labels", "class_sizes", "keys", "index", "seconds", "blocks")


def best_classes(answers: Answers) -> tuple[np.ndarray, np.ndarray]:
    """Each row's best few classes, best first, and their scores."""
    classes, scores = highest(answers.scores, BEST_CLASSES)
    return classes, scores.astype(np.float64)


def shares(scores: np.ndarray, unit: float) -> np.ndarray:
    """The softmax of ranked scores. `unit` is a typical margin, since each classifier has its own scale."""
    weights = np.exp((scores - scores[:, :1]) * (3 / unit))
    return weights / weights.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Memory:
    """What is kept of the training rows, to compare an answer with."""

    stems: Vocabulary
    labels: np.ndarray
    class_sizes: np.ndarray
    #: Sorted hashes of each row's words and class.
    keys: np.ndarray
    index: Any
    #: Naive Bayes in both variants, on the `blocks` that it can take.
    seconds: list[Nb]
    blocks: list[int]

    @classmethod
    def of(cls, training: Training, neighbours: bool) -> Self:
        features, labels = training.represent()[1], training.labels.astype(np.int32)
        stems = Vocabulary(training.corpus.stems)
        keys = np.unique(_keys(training.corpus, stems.find(training.corpus.stems), labels))
        blocks = [number for number, block in enumerate(features.blocks) if not block.has_negatives()]
        seconds = [Nb(alpha=0.02), Nb(alpha=0.1, variant="complement")] if blocks else []
        for second in seconds:
            second.fit(Features(features.blocks[n] for n in blocks), np.unique_inverse(labels)[1])
        sizes = np.bincount(labels, minlength=training.class_count)
        return cls(stems, labels, sizes, keys, build_index(features) if neighbours else None, seconds, blocks)

    def to_state(self) -> dict[str, Any]:
        return dict(zip(SAVED_AS, vars(self).values(), strict=True))

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(*(state[name] for name in SAVED_AS))

    def statistics(self, answers: Answers, classes: np.ndarray, scores: np.ndarray, unit: float) -> np.ndarray:
        """Rows x statistics. The last says whether the text repeats a training text of the predicted class."""
        spread = shares(scores, unit)
        own = [
            scores[:, 0],
            scores[:, 0] - scores[:, 1],
            scores[:, 0] - scores[:, :3][:, -1],
            -(spread * np.log(spread + 1e-300)).sum(axis=1),
            *(self.class_sizes[classes[:, :2]] / len(self.labels)).T,
        ]
        if answers.choice:
            own += [answers.margins, np.log(answers.choice.whole + 1e-9), (answers.choice.codes >= 0).sum(axis=1)]
        return np.array([*own, *self._neighbours(answers), *self._opinions(answers), *self._words(answers)]).T

    def _neighbours(self, answers: Answers) -> list[np.ndarray]:
        if self.index is None:
            return []
        if self.index.shape != (answers.features.shape[1], len(self.labels)):
            raise ValueError("its index of training rows does not fit the features")
        rows, cosines = nearest(self.index, answers.features)
        agreeing = cosines * (self.labels[rows] == answers.predicted[:, None])
        own, other = agreeing.max(axis=1), (cosines - agreeing).max(axis=1)
        return [own, other, own - other, agreeing.sum(axis=1) / (cosines.sum(axis=1) + 1e-9)]

    def _opinions(self, answers: Answers) -> list[np.ndarray]:
        """How far each second classifier puts the answer ahead of its best other class."""
        leads = np.zeros((2, len(answers.predicted)))
        columns = (np.cumsum(self.class_sizes > 0) - 1)[answers.predicted]
        step = SCORES_AT_ONCE // len(self.class_sizes)
        features = Features(answers.features.blocks[n] for n in self.blocks) if self.seconds else answers.features
        for number, second in enumerate(self.seconds):
            for start in range(0, len(columns), step):
                rows = slice(start, start + step)
                scores = second.scores(features if len(columns) <= step else features[rows])
                leads[number, rows] = _leads(scores, columns[rows])
        return list(leads)

    def _words(self, answers: Answers) -> list[np.ndarray]:
        stems = self.stems.find(answers.corpus.stems)
        ids, offsets = answers.corpus.without_stop_words()
        lengths = np.diff(offsets)
        unknown = _sums((stems < 0)[ids], offsets)
        keys = _keys(answers.corpus, stems, answers.predicted)
        repeats = self.keys.take(np.searchsorted(self.keys, keys), mode="clip") == keys
        return [np.log1p(lengths), unknown / np.maximum(lengths, 1), repeats]


@kernel
def _leads(scores: np.ndarray, columns: np.ndarray) -> np.ndarray:
    leads = np.empty(len(scores), np.float32)
    for row in range(len(scores)):
        own, rival = scores[row, columns[row]], np.float32(-np.inf)
        for column in range(scores.shape[1]):
            rival = max(rival, scores[row, column] if column != columns[row] else rival)
        leads[row] = own - rival
    return leads


def _keys(corpus: Corpus, stems: np.ndarray, labels: np.ndarray) -> np.ndarray:
    ids, offsets = corpus.without_stop_words()
    hashes = (stems + 2).astype(np.uint64)
    for _ in range(2):
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    return _sums(hashes[ids], offsets) + labels.astype(np.uint64)


def _sums(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Each text's sum, in whole numbers that wrap around, so that the texts before it make no difference."""
    running = np.zeros(len(values) + 1, np.uint64)
    np.cumsum(values, dtype=np.uint64, out=running[1:])
    return np.diff(running[offsets])
