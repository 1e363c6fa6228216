from collections.abc import Sequence

from lexchain.plugin import Stemmer


class Unstemmed(Stemmer):
    """Leaves every word as it is."""

    def stem(self, words: Sequence[str]) -> Sequence[str]:
        return words
