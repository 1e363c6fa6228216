"""Lists of words with known orientations."""

import logging
import re
from collections import defaultdict
from functools import cache
from statistics import fmean

from lexchain.plugin import LexchainError
from lexchain_builtin.sentiment.packaged import packaged
from lexchain_builtin.sentiment.passage import NEGATIONS
from lexchain_builtin.sentiment.sources import reading
from lexchain_builtin.tokenizers._folding import fold_case

# Every lexicon is scaled so that its average word is this many bits from neutral.
TYPICAL_BITS = 3.5
TEXTBLOB_SHARE = 0.25

_POLES = {"positive": "1", "negative": "-1", "neutral": "0"}
_ENTRY = re.compile(
    r'"?(?P<word>[^\t;,]+?|[^\t]+?(?=\t))"?(?P<gap>[\t;,]| +) *"?'
    r'(?P<value>[-+]?(?:\d{1,9}(?:[.,]\d+)?|\.\d+)(?:e[-+]?\d\d?)?|positive|negative|neutral)"? *(?:[\t;,].*)?'
)


def load_lexicon(name: str) -> dict[str, float]:
    """`english`, `vader`, or the path of a file."""
    if name in ("english", "vader"):
        return _english() if name == "english" else _vader()
    with reading(name, "lexicon") as path:
        return _parse(path.read_text("utf-8-sig"), name)


def _parse(text: str, name: str) -> dict[str, float]:
    """A word and its value on each line, after an optional header. A repeated word takes its mean."""
    lines = enumerate(map(str.strip, fold_case(text.replace("\u2212", "-").splitlines())), 1)
    values = defaultdict(list)
    for place, (number, line) in enumerate((n, line) for n, line in lines if line.strip("\t;, ") and line[0] != "#"):
        if entry := _ENTRY.fullmatch(line):
            value = _POLES.get(entry["value"], entry["value"])
            # Between commas, "1,5" is two cells.
            value = value.partition(",")[0] if entry["gap"] == "," else value.replace(",", ".")
            values[entry["word"].strip()].append(float(value))
        elif place:
            raise LexchainError(
                f"The lexicon {name}, line {number}: expected a word and a number, as in good,2 or bad,-2, "
                f"but found {line[:60]!r}."
            )
    lexicon = {word: fmean(found) for word, found in values.items() if " " not in word}
    if not any(lexicon.values()):
        raise LexchainError(f"The lexicon {name} orients no word. Write lines such as good,2 and bad,-2.")
    if name != "vader" and (phrases := len(values) - len(lexicon)):
        logging.getLogger("lexchain").warning(f"The lexicon {name}: skipped {phrases:,} entries of several words.")
    return _scaled(lexicon)


def _scaled(lexicon: dict[str, float]) -> dict[str, float]:
    scale = TYPICAL_BITS / fmean(abs(value) for value in lexicon.values() if value)
    # A negation works by turning the next words round, so it would count twice.
    return {word: value * scale for word, value in lexicon.items() if value and word not in NEGATIONS}


@cache
def _vader() -> dict[str, float]:
    return _parse(packaged("vaderSentiment", "vader_lexicon.txt").read_text("utf-8"), "vader")


@cache
def _english() -> dict[str, float]:
    """VADER's words, mixed with textblob's adjectives and the adverbs made from them."""
    from xml.etree import ElementTree

    senses = defaultdict(list)
    for entry in ElementTree.parse(packaged("textblob", "en/en-sentiment.xml")).getroot():
        senses[entry.attrib["form"].casefold()].append(float(entry.attrib["polarity"]))
    adjectives = _scaled({word: fmean(values) for word, values in senses.items() if " " not in word})
    adverbs = {re.sub("y$", "i", word).removesuffix("le") + "ly": value for word, value in adjectives.items()}
    textblob, vader = adverbs | adjectives, _vader()
    return {
        word: (1 - TEXTBLOB_SHARE) * vader.get(word, 0) + TEXTBLOB_SHARE * textblob.get(word, 0)
        for word in vader | textblob
        if word not in NEGATIONS
    }
