"""Recognising a batch again, however it is sorted, cut up or saved."""

from collections.abc import Sequence

import numpy as np

from lexchain.data.strings import Strings
from lexchain.runtime.kernels import kernel


def digest(texts: Sequence[str]) -> int:
    """A sum of the texts' hashes, so that the digests of parts add up. Blank texts do not count."""
    strings = Strings.of([text.strip() for text in texts])
    return int(_sum_of_hashes(strings.codes, strings.offsets))


def batch_name(total: int) -> str:
    # The letter keeps a spreadsheet from reading it as a number.
    return f"b{total % 2**64:016x}"


@kernel
def _sum_of_hashes(codes: np.ndarray, offsets: np.ndarray) -> np.uint64:
    total = np.uint64(0)
    for text in range(len(offsets) - 1):
        state = np.uint64(offsets[text + 1] - offsets[text])
        for code in codes[offsets[text] : offsets[text + 1]]:
            state = (state + code) * np.uint64(0x9E3779B97F4A7C15)
            state ^= state >> np.uint64(29)
        state *= np.uint64(0xBF58476D1CE4E5B9)
        total += state ^ (state >> np.uint64(32))
    return total
