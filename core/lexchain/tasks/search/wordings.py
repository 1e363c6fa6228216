"""Clusters of alike texts, so that validation can ask how a chain does on wording that it has not met."""

from typing import TYPE_CHECKING

import numpy as np

from lexchain.data.arrays import csr
from lexchain.data.corpus import Corpus

if TYPE_CHECKING:
    from scipy.sparse import csr_array

CLUSTER_TEXTS = 30
# Every fold needs some of a small class, and the work must stay linear in a large one.
FEWEST_A_CLASS, MOST_A_CLASS = 10, 200
ROUNDS = 5
# Holding out loosely alike texts together would turn their shared words into evidence against their class.
LEAST_COSINE = 0.2
# A cluster with this share of its class is the class's own wording, and holding it out would leave nothing to learn.
TEMPLATE_SHARE = 0.7


def cluster(corpus: Corpus, labels: np.ndarray, seed: int) -> np.ndarray:
    """A number for each text, from k-means by cosine within each class. One far from its centre stays alone."""
    from scipy.sparse import csr_array

    vectors, texts = _class_vectors(corpus, labels), len(labels)
    centres = vectors[_far_apart(vectors, labels, seed)]
    for _ in range(ROUNDS):
        rows, nearest, cosines = _largest(vectors @ centres.T)
        members = csr_array((np.ones(len(rows)), (nearest, rows)), shape=(centres.shape[0], texts))
        centres = _unit_rows(members @ vectors)
    clusters = np.arange(texts) + centres.shape[0]
    sizes = np.bincount(nearest)[nearest]
    is_template = (sizes >= FEWEST_A_CLASS) & (sizes > TEMPLATE_SHARE * np.bincount(labels)[labels[rows]])
    close = (cosines > LEAST_COSINE) & ~is_template
    clusters[rows[close]] = nearest[close]
    return clusters


def _far_apart(vectors: "csr_array", labels: np.ndarray, seed: int) -> np.ndarray:
    """The first centres of each class: again and again, the text least like those already taken."""
    sizes = np.bincount(labels)
    wanted = np.clip(sizes // CLUSTER_TEXTS, FEWEST_A_CLASS, MOST_A_CLASS).clip(max=sizes)
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    likeness = np.zeros(len(labels))
    for turn in range(wanted.max()):
        ranked = shuffled[np.lexsort((likeness[shuffled], labels[shuffled]))]
        taken = ranked[(np.cumsum(sizes) - sizes)[wanted > turn]]
        likeness = np.maximum(likeness, vectors @ vectors[taken].sum(axis=0))
        likeness[taken] = np.inf
    return np.flatnonzero(np.isinf(likeness))


def _class_vectors(corpus: Corpus, labels: np.ndarray) -> "csr_array":
    """Tf-idf in which every class has columns of its own, so that one product serves all classes."""
    counts = corpus.counts()
    frequencies = np.bincount(counts.indices)[counts.indices]
    weights = (1 + np.log(counts.data)) * np.log((1 + len(labels)) / frequencies)
    pairs = np.repeat(labels.astype(np.int64), np.diff(counts.indptr)) * counts.shape[1] + counts.indices
    used, columns = np.unique_inverse(pairs)
    return _unit_rows(csr(weights, columns, counts.indptr, len(used)))


def _unit_rows(matrix: "csr_array") -> "csr_array":
    matrix.data /= np.repeat(np.sqrt((matrix * matrix).sum(axis=1)), np.diff(matrix.indptr))
    return matrix


def _largest(matrix: "csr_array") -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows that are not empty, and the column and size of each one's largest value."""
    lengths = np.diff(matrix.indptr)
    rows = np.flatnonzero(lengths)
    starts = matrix.indptr[rows]
    largest = np.maximum.reduceat(matrix.data, starts)
    columns = np.where(matrix.data == np.repeat(largest, lengths[rows]), matrix.indices, -1)
    return rows, np.maximum.reduceat(columns, starts), largest
