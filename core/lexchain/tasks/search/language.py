"""Whether some texts are English, which decides the candidates and encoders that are worth trying."""

import re
from collections import Counter
from collections.abc import Sequence

from lexchain import wordnet
from lexchain.registry.stopwords import read_stop_words

LANGUAGES = ("english", "other")
#: WordNet and the stop list know at least 79% of the words of each English set, and at most 21% of the others'.
KNOWN_SHARE = 0.6
TEXTS, CHARACTERS = 500, 300


def language_of(texts: Sequence[str]) -> str:
    some = sorted(texts)[:: 1 + len(texts) // TEXTS]
    words = Counter(word for text in some for word in re.findall(r"[^\W\d_]{3,}", text[:CHARACTERS].lower()))
    stop_words, senses = set(read_stop_words("english")), wordnet.load().senses(list(words)).lengths()
    known = sum(
        count for (word, count), found in zip(words.items(), senses, strict=True) if found or word in stop_words
    )
    return LANGUAGES[known <= KNOWN_SHARE * words.total()]
