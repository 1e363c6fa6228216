from collections.abc import Sequence

from lexchain import wordnet
from lexchain.plugin import Stemmer
from lexchain_builtin.stemmers.porter import Porter


class WordNetStemmer(Stemmer):
    """The dictionary form of an English word that WordNet knows, and Porter's stem of any other."""

    relies_on = ("Stemmer",)

    def stem(self, words: Sequence[str]) -> list[str]:
        bases = wordnet.load().base_forms(words)
        stems = iter(Porter().stem([word for word, base in zip(words, bases, strict=True) if base is None]))
        return [base or next(stems) for base in bases]
