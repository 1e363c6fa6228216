"""The texts that the checks use. They are model-written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from lexchain.data.codesets import NONE
from lexchain.data.dataset import Dataset
from lexchain.data.labels import Labels
from lexchain.data.labelvalues import SEPARATOR
from lexchain.data.texts import Texts
from lexchain.errors import LexchainError

ODD = [
    "",
    " \t\n",
    "oing",
    "y" * 10_000,
    "😀👍🏽 👨‍👩‍👧",
    "?!...",
    "a",
    "the of and",
    "0 3.14 -1e9",
    "İstanbul ß ﬁ e\u0301",
    "हिन्दी 中文没有空格 مرحبا",
    "nul\x00 zero\u200bwidth\r\nline",
    "again " * 500,
]

_SUBJECTS = {
    "food": ["The soup", "Our waiter's bread", "A cheese sandwich", "Her cake", "The restaurant dinner"],
    "travel": ["The train", "Our flight to Rome", "A hotel room", "His bus ticket", "The airport taxi"],
    "devices": ["The laptop", "My phone battery", "A well-known printer", "Their camera", "The 4K screen"],
}
_REMARKS = [
    "was excellent, and I love the good service!",
    "is not bad for 20 dollars :)",
    "was terrible and the poor staff were VERY rude",
    "arrived late on Monday. Why is nobody answering?",
    "made my children happy 😀 #thanks",
    "doesn't work, so I want my money back, back, back",
    "costs $5 more than at https://example.com",
]


@dataclass(frozen=True)
class Sample:
    """Texts with their classes, numbered from 0 without gaps."""

    texts: list[str]
    labels: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str], labels: Sequence[Any]) -> "Sample":
        return cls(list(texts), Labels.learn(labels).number(labels))

    @property
    def dataset(self) -> Dataset:
        """Not through `Dataset.of`, which would spare the plugin the empty texts."""
        labels = Labels(np.arange(self.labels.max() + 1))
        return Dataset(Texts(self.texts), self.labels.copy(), labels, np.arange(len(self.texts)))

    @property
    def with_several_codes(self) -> Dataset:
        """Besides its class, each of the longer texts has one more code. A few rows have none."""
        lengths, extra = np.array(list(map(len, self.texts))), self.labels.max() + 1
        is_long = np.argsort(np.argsort(lengths, kind="stable")) >= len(lengths) / 2
        targets = np.column_stack([self.labels, np.where(is_long, extra, NONE)]).astype(np.int32)
        targets[::25] = NONE
        return replace(self.dataset, targets=targets, labels=Labels(np.arange(extra + 1), SEPARATOR))

    def take(self, rows: np.ndarray) -> "Sample":
        return Sample.of([self.texts[row] for row in rows], self.labels[rows].tolist())

    def plus(self, texts: list[str]) -> "Sample":
        return Sample(self.texts + texts, np.r_[self.labels, np.arange(len(texts)) % 2])


def split(texts: Sequence[str] | None, labels: Sequence[Any] | None) -> tuple[Sample, Sample, list[str]]:
    """Rows to train on, fewer such rows in two classes, and texts that neither holds."""
    if texts is None and labels is None:
        rows = [(f"{s} {r}", label) for label in _SUBJECTS for s, r in product(_SUBJECTS[label], _REMARKS)]
        texts, labels = zip(*rows, strict=True)
        unseen = ["Quirky zebras juggle marmalade", "A wonderful doctor and a horrible lawyer"]
    else:
        unseen = []
    if texts is None or labels is None or len(texts) != len(labels) or len(texts) < 20:
        raise LexchainError("The checks need at least 20 texts, with a label for each.")
    order = np.random.default_rng(0).permutation(len(texts))[:300]
    everything = Sample.of(texts, labels)
    training = everything.take(order[10:])
    commonest = np.argsort(-np.bincount(training.labels), kind="stable")[:2]
    other = training.take(np.flatnonzero(np.isin(training.labels, commonest))[::-1])
    return training, other, [everything.texts[row] for row in order[:10]] + unseen
