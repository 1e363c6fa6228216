"""From texts to a corpus: the tokenizer, the stop words and the stemmer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lexchain import limits
from lexchain.contracts import calls
from lexchain.contracts.kinds import Stemmer, Tokenizer, name_of
from lexchain.data.corpus import Corpus
from lexchain.data.strings import Strings, Vocabulary
from lexchain.errors import LexchainError, NoFeaturesError
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.registry.stopwords import read_stop_words


@dataclass(frozen=True)
class Preprocessor:
    tokenizer: Tokenizer
    stop_words: Vocabulary
    stemmer: Stemmer

    @classmethod
    def of(cls, chain: Chain, registry: Registry, seed: int = 0) -> Self:
        tokenizer = chain.create(registry, "tokenizer", seed)
        # The tokenizer spells each stop word as it would in a text. One that it splits could never match.
        spelled = calls.tokenize(tokenizer, read_stop_words(chain.stopwords))
        stop_words = Vocabulary(tokens[0] for tokens in spelled if len(tokens) == 1)
        return cls(tokenizer, stop_words, chain.create(registry, "stemmer", seed))

    def __call__(self, texts: Sequence[str]) -> Corpus:
        return self.stem(self.tokenize(texts))

    def tokenize(self, texts: Sequence[str]) -> Corpus:
        """The tokenizer's share of the work, which chains with other stemmers or stop words can reuse."""
        if max(map(len, texts), default=0) > limits.TEXT_CHARACTERS:
            raise LexchainError(f"A text has more than {limits.TEXT_CHARACTERS:,} characters. Split or cut it.")
        tokens = calls.tokenize(self.tokenizer, texts)
        words, ids = tokens.strings.distinct()
        return Corpus(texts, words, words, np.zeros(len(words), bool), ids, tokens.offsets)

    def stem(self, corpus: Corpus, stems: Strings | None = None) -> Corpus:
        """The rest of the work. `stems` are the stemmer's for these words, where they are at hand."""
        is_stop = self.stop_words.find(corpus.words) >= 0 if self.stop_words else corpus.is_stop
        stems = calls.stem(self.stemmer, corpus.words) if stems is None else stems
        return Corpus(corpus.texts, corpus.words, stems, is_stop, corpus.ids, corpus.offsets)

    def check_trainable(self, corpus: Corpus) -> None:
        if not len(corpus.words):
            raise NoFeaturesError(f"The tokenizer {name_of(self.tokenizer)!r} finds no words in these texts.")
        if corpus.is_stop.all():
            raise NoFeaturesError("The stop words leave no features: every word is one. Use stopwords=none.")
