import sys
import unicodedata
from collections.abc import Sequence

import numpy as np

from lexchain.plugin import Strings, Tokenizer, Tokens, unchecked_kernel
from lexchain_builtin.tokenizers._folding import fold

UNSEEN, LETTER, DIGIT, GAP, MARK, SINGLE, APOSTROPHE, POINT, JOINER, FLAG, INVISIBLE = range(11)

_SPECIAL = {
    **dict.fromkeys("'\u2019\u02bc", APOSTROPHE),
    **dict.fromkeys(".,", POINT),
    **dict.fromkeys("#%", SINGLE),
    **dict.fromkeys("\u200b`^|", GAP),
    **dict.fromkeys("\ufe0e\ufe0f", INVISIBLE),
    "\u200d": JOINER,
}
_UNSPACED_SCRIPTS = ("CJK ", "HIRAGANA ", "KATAKANA")

# Filled as characters are met, since classifying all of Unicode takes a second.
_classes = np.zeros(sys.maxunicode + 1, np.uint8)


class Words(Tokenizer):
    """Words, numbers, symbols and emoji, in one letter case and Unicode form. Punctuation is dropped.

    "don't" and "3.5" stay whole. Each Chinese or Japanese character is a token.
    """

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        folded = Strings.of(fold(texts))
        codes, ends = np.empty_like(folded.codes), np.empty(len(folded.codes) + 1, np.int32)
        offsets = np.zeros_like(folded.offsets)
        while not _scan(folded.codes, folded.offsets, _classes, codes, ends, offsets):
            for code in np.flatnonzero(np.bincount(folded.codes[_classes[folded.codes] == UNSEEN])):
                _classes[code] = _classify(chr(code))
        return Tokens(Strings(codes[: ends[offsets[-1]]], ends[: offsets[-1] + 1]), offsets)


def _classify(character: str) -> int:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character in _SPECIAL:
        return _SPECIAL[character]
    if category[0] == "M" or name.startswith("EMOJI MODIFIER"):
        return MARK
    if name.startswith("REGIONAL INDICATOR"):
        return FLAG
    if category[0] == "L":
        return SINGLE if name.startswith(_UNSPACED_SCRIPTS) else LETTER
    # An unassigned code point is most likely an emoji that is newer than this Python.
    if category[0] == "S" or category == "Cn":
        return SINGLE
    return DIGIT if category[0] == "N" else INVISIBLE if category == "Cf" else GAP


@unchecked_kernel
def _scan(
    text: np.ndarray,
    text_offsets: np.ndarray,
    classes: np.ndarray,
    codes: np.ndarray,
    ends: np.ndarray,
    offsets: np.ndarray,
) -> bool:
    """Write the tokens into `codes`, `ends` and `offsets`. Gives up at a character with no class yet."""
    one = np.uint64(1)
    size = count = np.uint64(0)
    ends[0] = 0
    for row in range(len(text_offsets) - 1):
        last, stop = GAP, np.uint64(text_offsets[row + 1])
        for at in range(np.uint64(text_offsets[row]), stop):
            code = text[at]
            kind = classes[code]
            in_word = last in (LETTER, DIGIT)
            if kind in (LETTER, DIGIT):
                extends = in_word
            elif kind == GAP:
                last = GAP
                continue
            elif kind == UNSEEN:
                return False
            elif kind in (APOSTROPHE, POINT):
                following = classes[text[at + one]] if at + one < stop else GAP
                if kind == APOSTROPHE and in_word and following == LETTER:
                    code = np.uint32(ord("'"))
                elif not (kind == POINT and last == DIGIT and following == DIGIT):
                    last = GAP
                    continue
                extends, kind = True, last
            elif kind == MARK and last != GAP:
                extends, kind = True, last
            elif kind == JOINER and last == SINGLE:
                extends = True
            elif kind == FLAG:
                extends = last == FLAG
                kind = SINGLE if extends else FLAG
            elif kind == SINGLE:
                extends = last == JOINER
            else:
                continue
            if not extends:
                count += one
            codes[size] = code
            size += one
            ends[count] = size
            last = kind
        offsets[row + 1] = count
    return True
