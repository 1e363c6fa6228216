from collections.abc import Sequence

from lexchain.plugin import Stemmer

# NLTK's loop takes quadratic time, and nothing this long is a word.
LONGEST_WORD = 100


class Lancaster(Stemmer):
    """The Paice-Husk stemmer for English, which cuts harder than Porter's."""

    def stem(self, words: Sequence[str]) -> list[str]:
        from nltk.stem import LancasterStemmer

        stem = LancasterStemmer().stem
        return [stem(word) if len(word) <= LONGEST_WORD else word for word in words]
