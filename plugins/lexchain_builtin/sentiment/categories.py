"""How much a noun is about a process, a product or people, from WordNet's lexicographer files."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from lexchain import wordnet
from lexchain_builtin.sentiment.passage import word_set
from lexchain_builtin.sentiment.tagger import PERSONS, THINGS

FILES = {
    "process": word_set("act event process time motive communication phenomenon relation cognition state Tops"),
    "product": word_set(
        "artifact object substance shape food plant animal location quantity possession "
        "communication phenomenon relation attribute state Tops"
    ),
    "people": word_set("person group body feeling cognition attribute state Tops"),
}
CATEGORIES = tuple(FILES)


def pertinence(nouns: Sequence[str], faithful: bool) -> np.ndarray:
    """Nouns x categories: K1 * K2, summed over lexicographer files. Each row sums to 1.

    K2 is the share of the noun's senses in a file. Unless `faithful`, the common senses all but decide.
    """
    index = wordnet.load()
    senses = index.senses(nouns, "n")
    uses = np.ones(len(senses.values)) if faithful else (index.counts[senses.values] + 1.0) ** 2
    shares = np.zeros((len(nouns), len(CATEGORIES)))
    np.add.at(shares, senses.rows(), _k1(faithful)[senses.values] * uses[:, None])
    shares[senses.lengths() == 0] = 1
    shares[[noun in THINGS for noun in nouns]] = 0, 1, 0
    shares[[noun in PERSONS for noun in nouns]] = 0, 0, 1
    return shares / shares.sum(axis=1, keepdims=True)


@cache
def _k1(faithful: bool) -> np.ndarray:
    """Senses x categories: 1 / the number of categories of the sense's file, for each of them."""
    index = wordnet.load()
    kinds = [name.partition(".")[2] for name in index.lexfile_names]
    belongs = np.array([[kind in files for files in FILES.values()] for kind in kinds])
    k1 = (belongs / np.maximum(belongs.sum(axis=1, keepdims=True), 1))[index.lexfile]
    if not faithful:
        # "food" and "person" are in Tops, which says nothing. The senses just below them do.
        parents, children = index.hypernyms.values, index.hypernyms.rows()
        is_top = index.lexfile[parents] == kinds.index("Tops")
        tops = np.unique(parents[is_top])
        np.add.at(k1, parents[is_top], k1[children[is_top]])
        k1[tops] /= k1[tops].sum(axis=1, keepdims=True)
    return k1
