import sys
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from lexchain.plugin import Strings, Tokens, unchecked_kernel
from lexchain_builtin.tokenizers._emoticons import trie
from lexchain_builtin.tokenizers._spelling import Spelling

UNSEEN, LETTER, DIGIT, GAP, MARK, SINGLE, APOSTROPHE, POINT, JOINER, FLAG, INVISIBLE, TONE = range(12)

_SPECIAL = {
    **dict.fromkeys("'\u2019\u02bc", APOSTROPHE),
    **dict.fromkeys(".,", POINT),
    **dict.fromkeys("#%", SINGLE),
    **dict.fromkeys("?!", TONE),
    **dict.fromkeys("\u200b`^|", GAP),
    **dict.fromkeys("\ufe0e\ufe0f", INVISIBLE),
    "\u200d": JOINER,
}
_UNSPACED_SCRIPTS = ("CJK ", "HIRAGANA ", "KATAKANA")

# Filled as characters are met, since classifying all of Unicode takes a second.
_classes = np.zeros(sys.maxunicode + 1, np.uint8)


class Words(Spelling):
    """Words, numbers, symbols, emoji, emoticons, ? and !, each in one spelling. Other punctuation is dropped.

    "don't" and "3.5" stay whole. Each Chinese or Japanese character is a token.

    language: keep the distinctions that this language needs, such as turkish's i and ı, or german's ß.
    respell: also fold HTML entities, vowel marks, skin tones and variant letters.
    emoticons: keep emoticons, ? and !.
    """

    emoticons: bool = True

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        super().migrate(version, options, state)
        options["emoticons"] = False

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        folded, faces = self.fold(texts), trie(self.emoticons)
        codes, ends = np.empty_like(folded.codes), np.empty(len(folded.codes) + 1, np.int32)
        offsets = np.zeros(len(folded.offsets), np.int32)
        while not _scan(folded.codes, folded.offsets, _classes, self.emoticons, *faces, codes, ends, offsets):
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
    keeps_tone: bool,
    steps: np.ndarray,
    faces: np.ndarray,
    codes: np.ndarray,
    ends: np.ndarray,
    offsets: np.ndarray,
) -> bool:
    """Write the tokens into `codes`, `ends` and `offsets`. Gives up at a character with no class yet."""
    one = np.uint64(1)
    size = count = np.uint64(0)
    ends[0] = 0
    for row in range(len(text_offsets) - 1):
        last, after, stop = GAP, np.uint64(text_offsets[row]), np.uint64(text_offsets[row + 1])
        while after < stop:
            code = text[after]
            kind = classes[code]
            after += one
            in_word = last in (LETTER, DIGIT)
            if kind in (LETTER, DIGIT):
                extends = in_word
            else:
                if code < 128 and steps[0, code]:
                    node, end = steps[0, code], after
                    while end < stop and text[end] < 128 and steps[node, text[end]]:
                        node, end = steps[node, text[end]], end + one
                    following = classes[text[end]] if end < stop else GAP
                    if following == UNSEEN:
                        return False
                    # "Re:Printer", "either:(a)" and "http://" hold none.
                    runs_on = following in (LETTER, DIGIT) or (end < stop and text[end] == ord("/"))
                    if faces[node, 0] and (text[end - one] == ord(")") or not runs_on):
                        for place in range(faces.shape[1]):
                            if faces[node, place]:
                                codes[size] = faces[node, place]
                                size += one
                        count += one
                        ends[count], last, after = size, GAP, end
                        continue
                if kind == GAP or (kind == TONE and not keeps_tone):
                    last = GAP
                    continue
                elif kind == UNSEEN:
                    return False
                elif kind in (APOSTROPHE, POINT):
                    following = classes[text[after]] if after < stop else GAP
                    if following == UNSEEN:
                        return False
                    if kind == APOSTROPHE and in_word and following == LETTER:
                        code = np.uint32(ord("'"))
                    elif not (kind == POINT and last == DIGIT and following == DIGIT):
                        last = GAP
                        continue
                    extends, kind = True, last
                elif kind == TONE:
                    extends, kind = False, GAP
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
