"""Rows that only teach: a code book's own words, and unlabelled texts under the codes that they lie nearest to."""

import numpy as np

from lexchain.data.codesets import NONE
from lexchain.data.dataset import Dataset
from lexchain.data.texts import Texts, as_texts
from lexchain.model.fitting import Teach, prepare
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry

ROUNDS = 10


def with_lessons(rows: Dataset) -> Dataset:
    labels, book = rows.labels, rows.labels.book
    if not book:
        return rows
    pairs = [
        (text, entry.code) for entry in book.codes if labels.find(entry.code) != NONE for text in book.lessons(entry)
    ]
    targets = labels.number([(code,) if labels.several else code for _, code in pairs])
    return rows.taught(as_texts([text for text, _ in pairs]), targets)


def teacher(registry: Registry, unlabelled: Texts, seed: int) -> Teach:
    def teach(chain: Chain, rows: Dataset) -> Dataset:
        from scipy.sparse import csr_array

        both = rows.taught(unlabelled, np.zeros((len(unlabelled), *rows.targets.shape[1:2]), int))
        features = prepare(chain, registry, both, seed)[1].represent()[1]
        classes = rows.strata
        for _ in range(ROUNDS):
            cells = np.ones(len(classes), np.float32), (classes, np.arange(len(classes)))
            sums = features.premultiply(csr_array(cells, (len(rows.labels), len(both)))).toarray()
            nearest = (features @ (sums.T / np.linalg.norm(sums, axis=1).clip(1e-9))).argmax(axis=1)[len(rows) :]
            classes = np.append(rows.strata, nearest)
        return rows.taught(unlabelled, nearest[:, None] if rows.labels.several else nearest)

    return teach
