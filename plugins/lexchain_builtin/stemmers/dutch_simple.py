"""Kraaij and Pohlmann's stemmer as Kaptein (2005) simplified it: no `ge` removal and no vowel doubling."""

import re
from collections.abc import Sequence
from typing import Annotated

from annotated_types import MinLen

from lexchain.plugin import Stemmer

_VOWELS = "aeiouyáàâäéèêëíìîïóòôöúùûü"
_VOWEL_THEN_OTHER = re.compile(f"(?:ij|[{_VOWELS.replace('i', '')}]|i(?!j))[^{_VOWELS}]")

# A rule is suffix:replacement:least measure:test of the stem. In a cluster, the first that holds fires.
_CLUSTERS = (
    """'s::0: ts:ts:1: s::1:C ies:ie:1: eres:er:1:C ares:ar:1:C es:e:1:C és:é:1: aus:au:1:V heden:heid:1:
    nden:nd:0: nde:nd:0: den::1:C ien:i:0:V jen:j:0:V en::1:C""",
    """'tje::0: etje::1:C rntje:rn:0: tje::1:VX inkje:ing:0: mpje:m:0: 'je::1: je::1:C ge:g:1: lijke:lijk:1:
    ische:isch:1: de::1:C te:t:1: se:s:1: re:r:1: le:l:1: ene:en:1:C ieve:ief:1:""",
    """atie:eer:1: iteit::1: heid::1: sel::1: ster::1: rder:r:0: ing::1: isme::1: erij::1: arij:aar:1:C
    fie:f:2: gie:g:2: tst:t:1:C dst:d:1:C""",
    """ioneel:ie:1: atief:eer:1: baar::1: naar:n:1:V laar:l:1:V raar:r:1:V tant:teer:1: lijker:lijk:1:
    lijkst:lijk:1: achtig::1: achtiger::1: achtigst::1: eriger::1:C erigst::1:C iger::1:C igst::1:C erig::1:C
    ig::1:C end::1:C""",
    "kt:k:0: ft:f:0: pt:p:0:",
)
_TIDYING = " ".join([*(f"{letter * 2}:{letter}:0:" for letter in "bcdfghjklmnpqrstvwxz"), "v:f:0: z:s:0:"])


class Cluster:
    def __init__(self, rules: Sequence[Sequence[str]]) -> None:
        self.rules = rules
        self.suffixes = tuple(rule[0] for rule in rules)

    @classmethod
    def read(cls, text: str) -> "Cluster":
        return cls([rule.split(":") for rule in text.split()])

    def apply(self, word: str) -> str | None:
        """The word after the first rule that fires, if one does."""
        for suffix, replacement, measure, test in self.rules:
            if word.endswith(suffix) and _passes(stem := word[: -len(suffix)], int(measure), test):
                return stem + replacement
        return None


def _passes(stem: str, measure: int, test: str) -> bool:
    ends_in_vowel = (stem[:-1] if test == "VX" else stem).endswith((*_VOWELS, "ij"))
    if test and ends_in_vowel == (test == "C"):
        return False
    return len(_VOWEL_THEN_OTHER.findall(stem)) >= measure


class DutchSimple(Stemmer):
    """The simplified Kraaij-Pohlmann stemmer for Dutch, from Kaptein's thesis.

    suffixes: endings of your own domain, such as [medewerker, kundige]. The longest that leaves a syllable
        is cut after the plural and inflection rules. The thesis had two of these, which are lost.
    """

    suffixes: Sequence[Annotated[str, MinLen(1)]] = []

    def stem(self, words: Sequence[str]) -> list[str]:
        clusters = [Cluster.read(rules) for rules in _CLUSTERS]
        # The user's suffixes meet words that have lost their inflection, so they lose theirs too.
        endings = {_strip("stam" + suffix.casefold(), clusters[:2])[0][4:] for suffix in self.suffixes} - {""}
        clusters.insert(2, Cluster([(end, "", "1", "") for end in sorted(endings, key=len, reverse=True)]))
        tidying = Cluster.read(_TIDYING)
        stripped = (_strip(word, clusters) for word in words)
        return [(fired and tidying.apply(stem)) or stem for stem, fired in stripped]


def _strip(word: str, clusters: Sequence[Cluster]) -> tuple[str, bool]:
    fired = False
    for cluster in clusters:
        if word.endswith(cluster.suffixes) and (shorter := cluster.apply(word)) is not None:
            word, fired = shorter, True
    return word, fired
