from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import Stemmer as pystemmer

from lexchain.plugin import Stemmer

if TYPE_CHECKING:
    Language = str
else:
    Language = Literal[tuple(pystemmer.algorithms())]


class Snowball(Stemmer):
    """The Snowball stemmers, for about thirty languages.

    language: such as english, german or french. dutch is Kraaij-Pohlmann, and dutch_porter the older one.
    """

    relies_on = ("Stemmer",)

    language: Language = "english"

    def stem(self, words: Sequence[str]) -> list[str]:
        # A stemmer for each call, as one is not safe under threads. Distinct words gain nothing from its cache.
        return list(pystemmer.Stemmer(self.language, maxCacheSize=0).stemWords(list(words)))
