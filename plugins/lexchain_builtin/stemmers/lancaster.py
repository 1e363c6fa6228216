import re
from collections.abc import Sequence
from functools import cache

from lexchain.plugin import Stemmer

# Nothing this long is a word, and cutting it letter by letter would take quadratic time.
LONGEST_WORD = 100

# What is left must have two letters if it starts with a vowel, and else three with a vowel among them.
_SHORTEST_STEM = re.compile("[aeiouy].|.[aeiouy].|..[aeiouy]")


class Lancaster(Stemmer):
    """The Paice-Husk stemmer for English, which cuts harder than Porter's. It takes its rules from NLTK."""

    relies_on = ("nltk",)

    def stem(self, words: Sequence[str]) -> list[str]:
        return [_stem(word) if word.isalpha() and len(word) <= LONGEST_WORD else word for word in words]


@cache
def _rules(letter: str) -> list[tuple[str, bool, int, str, bool]]:
    """The rules for a word that ends in this letter.

    `ai*2.` reads: for the ending "ia", if the word is still whole, cut 2 letters, add none and stop.
    """
    from nltk.stem import LancasterStemmer

    rules = (re.split(r"(\d)", rule) for rule in LancasterStemmer.default_rule_tuple if rule[0] == letter)
    return [
        (test.rstrip("*")[::-1], "*" in test, int(cut), then.strip(".>"), then.endswith("."))
        for test, cut, then in rules
    ]


def _stem(word: str) -> str:
    stem, done = word, False
    while not done and (shortest := _SHORTEST_STEM.match(stem)):
        spare, done = len(stem) - shortest.end(), True
        for ending, whole_only, cut, added, stop in _rules(stem[-1]):
            if cut <= spare and stem.endswith(ending) and not (whole_only and stem != word):
                stem, done = stem[: len(stem) - cut] + added, stop
                break
    return stem
