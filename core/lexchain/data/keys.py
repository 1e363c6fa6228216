"""Telling copies of a text. Model files hold these keys, so they must never change."""

from collections.abc import Sequence

import numpy as np

from lexchain.data.strings import Strings
from lexchain.runtime.kernels import unchecked_kernel

LETTER, PUNCTUATION, SPACE = range(3)
_KINDS = np.zeros(0x2020, np.uint8)
_KINDS[[*b".,!?;'\"-", *range(0x2018, 0x2020)]] = PUNCTUATION  # Phones and Word type curly quotes.
_KINDS[: ord(" ") + 1] = SPACE


def text_keys(texts: Sequence[str]) -> np.ndarray:
    """A number that texts share if they differ only in case, spaces or plain punctuation. A blank text has 0."""
    folded = Strings.of(list(map(str.casefold, texts)))
    return _hashes(folded.codes, folded.offsets, _KINDS).view(np.int64)


def find_keys(ordered: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The place of each key among some sorted ones, or -1."""
    if not len(ordered):
        return np.full(len(keys), -1)
    places = np.minimum(ordered.searchsorted(keys), len(ordered) - 1)
    return np.where(ordered[places] == keys, places, -1)


@unchecked_kernel
def _hashes(codes: np.ndarray, offsets: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    keys = np.zeros(len(offsets) - 1, np.uint64)
    for text in range(len(keys)):
        # Punctuation counts in a text that has nothing else.
        for most in (LETTER, PUNCTUATION):
            key = np.uint64(0)
            for code in codes[offsets[text] : offsets[text + 1]]:
                # A change of case can add or drop the dot of a Turkish i.
                if code != 0x307 and (code >= len(kinds) or kinds[code] <= most):
                    key = (key + np.uint64(0x69 if code == 0x131 else code)) * np.uint64(0x9E3779B97F4A7C15)
                    key ^= key >> np.uint64(29)
            keys[text] = key
            if key:
                break
    return keys
