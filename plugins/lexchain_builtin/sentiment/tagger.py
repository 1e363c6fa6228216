"""Coarse parts of speech: textblob's lexicon, mended by a few rules of context."""

from functools import cache

import numpy as np

from lexchain_builtin.sentiment.packaged import packaged
from lexchain_builtin.sentiment.passage import NEGATIONS, Passage, holds, latest, word_set

# The first three are the roles of the nine cells, in their order.
NOUN, VERB, MODIFIER, PRONOUN, DETERMINER, PREPOSITION, OTHER = range(7)

SPEAKERS = word_set("i we")
PERSONS = SPEAKERS | word_set(
    "me us you he him she her they them myself ourselves yourself himself herself themselves "
    "everyone everybody someone somebody anyone anybody"
)
THINGS = word_set("it itself this that these those")

_COARSE = {
    **dict.fromkeys(("NN", "FW"), NOUN),
    **dict.fromkeys(("VB", "MD"), VERB),
    **dict.fromkeys(("JJ", "RB", "UH"), MODIFIER),
    **dict.fromkeys(("DT", "PD", "PR", "CD", "PO"), DETERMINER),
    **dict.fromkeys(("IN", "TO"), PREPOSITION),
}
_MODIFIER_ENDINGS = ("ly", "able", "ible", "al", "ful", "ish", "ive", "less", "ic", "ous", "est")
_VERB_ENDINGS = ("ing", "ed", "ify", "ise", "ize")


def coarse(word: str, penn_tag: str) -> int:
    """The part of speech of a word that a tagger gave this Penn Treebank tag."""
    if word in NEGATIONS or not (word[0].isalnum() or word[0] == "'"):  # Emoji are modifiers too.
        return MODIFIER
    if word in PERSONS and penn_tag != "PRP$" or word in ("it", "itself"):
        return PRONOUN
    return _COARSE.get(penn_tag[:2], OTHER)


def tag(passage: Passage) -> np.ndarray:
    """Each token's part of speech."""
    lexicon = _lexicon()
    usual = np.array([coarse(word, lexicon.get(word) or _guess(word)) for word in passage.words], np.int8)
    tags = np.where(passage.is_word, usual[passage.ids], np.int8(OTHER))
    before, after = passage.before, passage.after

    # "I like it", "does n't work"
    leader = latest((tags != MODIFIER) | passage.among({"n't"}), passage.clauses)
    led = holds(passage.among(SPEAKERS | word_set("he she they would should could n't")), leader)
    led &= ~holds(passage.among(word_set("is are was were ai")), before[leader])
    tags[led & ((tags == NOUN) | passage.among({"like"}))] = VERB
    # "a broken chair", "the build"
    determined = (tags == VERB) & holds(passage.among(word_set("a an the my your our their its")), before)
    tags[determined] = np.where(holds(tags == NOUN, after), MODIFIER, NOUN)[determined]
    # "it 's good"
    tags[passage.among({"'s"}) & holds(passage.among(THINGS | {"he", "she"}), before)] = VERB
    mark_demonstratives(passage, tags)
    return tags


def mark_demonstratives(passage: Passage, tags: np.ndarray) -> None:
    """Make "this" a pronoun in "this is good" and "I love this", but not in "a chair that wobbles"."""
    after = passage.after
    alone = passage.among(THINGS) & (holds(tags == VERB, after) | ~holds(passage.is_word, after))
    tags[alone & ~holds(tags == NOUN, passage.before)] = PRONOUN


def _guess(word: str) -> str:
    if word[0].isdigit():
        return "CD"
    return "JJ" if word.endswith(_MODIFIER_ENDINGS) else "VB" if word.endswith(_VERB_ENDINGS) else "NN"


@cache
def _lexicon() -> dict[str, str]:
    lines = packaged("textblob", "en/en-lexicon.txt").read_text("utf-8").splitlines()
    return dict(line.split(" ")[:2] for line in lines if " " in line)
