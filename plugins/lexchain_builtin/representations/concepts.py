from typing import TYPE_CHECKING

import numpy as np

from lexchain import wordnet
from lexchain.plugin import Corpus, Vocabulary, tally
from lexchain_builtin.representations._enrichment import Enrichment, PartsOfSpeech
from lexchain_builtin.representations._senses import Choices
from lexchain_builtin.representations._tfidf import inverse_frequencies, weigh_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Concepts(Enrichment):
    """Tf-idf of the synonyms, hypernyms, domains and gloss words of each word's WordNet sense.

    A word that training never saw still counts, through them. Use it beside words: wvtf + concepts.

    min_df: drop concepts that occur in fewer training texts than this.
    pos: the parts of speech to look up, from n (noun), v (verb), a (adjective) and r (adverb).
    window: how many known words on either side of a word help to choose its sense.
    """

    uses_stems = False

    pos: PartsOfSpeech = "nvar"

    def fit(self, corpus: Corpus, labels: np.ndarray) -> None:
        self.fit_transform(corpus, labels)

    def fit_transform(self, corpus: Corpus, labels: np.ndarray) -> "csr_array":
        choices = self.choose(corpus)
        self.check_coverage(corpus, choices)
        senses, concepts, names = _expand(choices)
        frequencies = np.bincount((senses @ concepts).indices, minlength=len(names))
        common = np.flatnonzero(frequencies >= self.min_df)
        self.concepts_ = Vocabulary(names[concept] for concept in common)
        self.idf_ = inverse_frequencies(frequencies[common], len(corpus), smooth=False)
        return self._weigh(senses, concepts, names)

    def transform(self, corpus: Corpus) -> "csr_array":
        return self._weigh(*_expand(self.choose(corpus)))

    def _weigh(self, senses: "csr_array", concepts: "csr_array", names: list[str]) -> "csr_array":
        counts = senses @ (concepts @ self.concepts_.one_hot(names))
        weigh_rows(counts.data, counts.indices, counts.indptr, self.idf_, False)
        return counts

    def column_names(self) -> list[str]:
        return list(self.concepts_)


def _expand(choices: Choices) -> tuple["csr_array", "csr_array", list[str]]:
    """Texts x senses, senses x concepts, and the concepts' names."""
    # The choice of a sense is often wrong, so the commonest sense counts beside it.
    both = np.column_stack([choices.senses, choices.commonest]).ravel()
    used, columns = np.unique(both, return_inverse=True)
    senses = tally(
        np.repeat(columns.reshape(-1, 2), choices.counts, axis=0).ravel(),
        2 * np.r_[0, np.cumsum(choices.counts)][choices.offsets],
        len(used),
    )
    index = wordnet.load()
    parts = [index.synonyms.take(used), index.gloss_words.take(used)]
    for related in index.hypernyms.take(used), index.domains.take(used):
        names = index.synonyms.take(related.values)
        parts.append(wordnet.Lists(names.offsets[related.offsets], names.values))
    order = np.argsort(np.concatenate([part.rows() for part in parts]), kind="stable")
    lemmas, columns = np.unique(np.concatenate([part.values for part in parts])[order], return_inverse=True)
    concepts = tally(columns, np.sum([part.offsets for part in parts], axis=0), len(lemmas))
    # A sense with a long definition must not outweigh the others.
    weigh_rows(concepts.data, concepts.indices, concepts.indptr, np.ones(len(lemmas), np.float32), False)
    return senses, concepts, [index.lemmas[lemma] for lemma in lemmas.tolist()]
