from collections.abc import Sequence

from lexchain.plugin import Stemmer
from lexchain_builtin.stemmers.snowball import Snowball


class Porter(Stemmer):
    """Porter's original stemmer for English."""

    relies_on = ("Stemmer",)

    def stem(self, words: Sequence[str]) -> list[str]:
        return Snowball(language="porter").stem(words)
