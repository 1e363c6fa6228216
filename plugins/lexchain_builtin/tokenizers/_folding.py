"""One form for the ways in which people type one word."""

import html
import re
import sys
import unicodedata
from collections.abc import Iterable
from functools import cache
from html.entities import html5
from itertools import repeat

import numpy as np

from lexchain.plugin import Strings, unchecked_kernel

#: The distinctions that are folded away unless a language keeps them.
DISTINCTIONS = frozenset({"dotless i", "sharp s", "greek accents", "hebrew points", "alef maksura", "farsi yeh"})

_VARIANTS = {
    "\N{ARABIC LETTER KEHEH}": "\N{ARABIC LETTER KAF}",
    "\N{ARABIC TATWEEL}": "",
    **dict.fromkeys("\N{ARABIC QUESTION MARK}\N{INVERTED QUESTION MARK}", "?"),
    "\N{INVERTED EXCLAMATION MARK}": "!",
}
# What a letter becomes where its distinction is folded, and where it is kept.
_FOLDED = {
    "dotless i": {"ı": "i", "İ": "i"},
    "alef maksura": {"\N{ARABIC LETTER ALEF MAKSURA}": "\N{ARABIC LETTER YEH}"},
    "farsi yeh": {"\N{ARABIC LETTER FARSI YEH}": "\N{ARABIC LETTER YEH}"},
}
_KEPT = {"dotless i": {"I": "ı", "İ": "i"}, "sharp s": {"ß": "ß", "ẞ": "ß"}}
_ORNAMENTS = ("EMOJI MODIFIER FITZPATRICK", "VARIATION SELECTOR", "MONGOLIAN FREE VARIATION")
# These marks make another letter, and are no vowels.
_HAMZAS = "\N{ARABIC MADDAH ABOVE}\N{ARABIC HAMZA ABOVE}\N{ARABIC HAMZA BELOW}"

# Only with its semicolon, or "this&nothing" would hold one. Exports often escape twice.
_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z0-9]{2,31};)")
_FIRST_ACCENT, _LAST_ACCENT, _DOT_ABOVE = 0x300, 0x344, 0x307

# A table entry is 0 until it is filled in. Then it is a code point + 1, or else this bit over up to three of those.
_IRREGULAR, _BITS = 1 << 63, 21


def fold_case(texts: Iterable[str]) -> list[str]:
    """Words of a list in one letter case and one Unicode form, as the sentiment methods read texts."""
    return list(map(str.casefold, map(unicodedata.normalize, repeat("NFKC"), texts)))  # type: ignore[arg-type]


def unescape(text: str) -> str:
    """The text with its HTML entities written out."""
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    return html.unescape("&" + entity[1]) if entity[1][0] == "#" else html5.get(entity[1], "&" + entity[1])


@cache
def folding(kept: frozenset[str] | None) -> "Folding":
    return Folding(kept)


class Folding:
    """Folds case, Unicode forms and every variant but the `kept` distinctions. With None, no variant."""

    def __init__(self, kept: frozenset[str] | None) -> None:
        self.kept = kept
        self._bares_greek = kept is not None and "greek accents" not in kept
        # Filled as characters are met, since all of Unicode takes seconds.
        self._table = np.zeros(sys.maxunicode + 1, np.uint64)

    def __call__(self, texts: Iterable[str]) -> Strings:
        respells = self.kept is not None
        if respells:
            texts = [unescape(text) if "&" in text else text for text in texts]
        given = Strings.of(map(unicodedata.normalize, repeat("NFKC"), texts))  # type: ignore[arg-type]
        codes, offsets = np.empty(3 * len(given.codes), np.uint32), np.zeros(len(given.offsets), np.int32)
        rules = self._table, respells, self._bares_greek
        while (size := _translate(given.codes, given.offsets, *rules, codes, offsets)) < 0:
            for code in np.flatnonzero(np.bincount(given.codes[self._table[given.codes] == 0])):
                self._table[code] = _entry(self._fold(chr(code)))
        return Strings(codes[: np.int32(size)], offsets)

    def _fold(self, character: str) -> str:
        if self.kept is None:
            return character.casefold()
        rules = [(_KEPT if name in self.kept else _FOLDED).get(name, {}) for name in DISTINCTIONS]
        for rule in (_VARIANTS, *rules):
            if character in rule:
                return rule[character]
        name = unicodedata.name(character, "")
        pointed = ("ARABIC",) if "hebrew points" in self.kept else ("ARABIC", "HEBREW")
        is_vowel = unicodedata.category(character) == "Mn" and name.startswith(pointed) and character not in _HAMZAS
        if is_vowel or name.startswith(_ORNAMENTS):
            return ""
        if self._bares_greek and name.startswith("GREEK"):
            return "".join(filter(str.isalpha, unicodedata.normalize("NFD", character.casefold()))) or character
        return str(unicodedata.decimal(character, character.casefold()))


def _entry(letters: str) -> int:
    packed = sum(ord(letter) + 1 << _BITS * place for place, letter in enumerate(letters))
    return packed if len(letters) == 1 and not _FIRST_ACCENT <= ord(letters) <= _LAST_ACCENT else _IRREGULAR + packed


@unchecked_kernel
def _translate(
    text: np.ndarray,
    text_offsets: np.ndarray,
    table: np.ndarray,
    drops_dot: bool,
    bares_greek: bool,
    codes: np.ndarray,
    offsets: np.ndarray,
) -> int:
    """Write each character's table entry into `codes`. Returns their number, or -1 at an empty entry."""
    one, bits = np.uint64(1), np.uint64(_BITS)
    size = np.uint64(0)
    for row in range(len(text_offsets) - 1):
        first = size
        for at in range(np.uint64(text_offsets[row]), np.uint64(text_offsets[row + 1])):
            entry = table[text[at]]
            if entry - one < one << bits:
                codes[size] = entry - one
                size += one
                continue
            if not entry:
                return -1
            if _FIRST_ACCENT <= text[at] <= _LAST_ACCENT and size > first:
                # A program's change of case leaves accents that compose with nothing, on i and in Greek.
                letter = codes[size - one]
                is_second_dot = letter == ord("i") and text[at] == _DOT_ABOVE
                if (drops_dot and is_second_dot) or (bares_greek and ord("α") <= letter <= ord("ω")):
                    continue
            entry = entry << one >> one
            while entry:
                codes[size] = (entry & (one << bits) - one) - one
                size += one
                entry >>= bits
        offsets[row + 1] = size
    return np.int64(size)  # type: ignore[return-value]
