from typing import Annotated

from annotated_types import Ge

from lexchain.plugin import Stemmer


class Truncate(Stemmer):
    """The first letters of each word: a stemmer for languages that have none.

    letters: how many to keep.
    """

    letters: Annotated[int, Ge(1)] = 5

    def stem(self, words):
        return [word[: self.letters] for word in words]
