"""Lists of strings held as arrays, and the look-up from string to number."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from lexchain.data.arrays import check_offsets, csr, empty_slots, offsets_of, take_runs, writable
from lexchain.runtime.kernels import unchecked_kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Strings(Sequence[str]):
    """A read-only list of strings: string i is the code points `codes[offsets[i]:offsets[i + 1]]`."""

    def __init__(self, codes: np.ndarray, offsets: np.ndarray) -> None:
        self.codes = codes
        self.offsets = offsets

    @staticmethod
    def of(strings: Iterable[str]) -> "Strings":
        if isinstance(strings, Strings):
            return strings
        items = strings if isinstance(strings, list) else list(strings)
        codes = np.frombuffer(bytearray("".join(items), "utf-32-le", "surrogatepass"), np.uint32)
        return Strings(codes, offsets_of(np.fromiter(map(len, items), np.int32, len(items))))

    @cached_property
    def _items(self) -> list[str]:
        joined = str(self.codes.tobytes(), "utf-32-le", "surrogatepass")
        return [joined[start:end] for start, end in pairwise(self.offsets.tolist())]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(writable(state))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: Any) -> Any:
        return self._items[index]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Strings | list) and self._items == list(other)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._items!r})"

    def take(self, numbers: np.ndarray) -> "Strings":
        """The strings with these numbers."""
        return Strings(*take_runs(self.codes, self.offsets, numbers))

    def distinct(self) -> tuple["Strings", np.ndarray]:
        """The distinct strings in order of first appearance, and each string's number among them."""
        codes, offsets = np.empty_like(self.codes), np.zeros_like(self.offsets)
        numbers, size = _number(self.codes, self.offsets, empty_slots(len(self)), codes, offsets, True)
        return Strings(codes[: offsets[size]].copy(), offsets[: size + 1].copy()), numbers


class Vocabulary(Strings):
    """Distinct strings, numbered in order of first appearance. What a plugin learns is keyed by one."""

    def __init__(self, strings: Iterable[str]) -> None:
        distinct, _ = Strings.of(strings).distinct()
        super().__init__(distinct.codes, distinct.offsets)

    @cached_property
    def _slots(self) -> np.ndarray:
        slots = empty_slots(len(self))
        _number(self.codes, self.offsets, slots, np.empty_like(self.codes), np.zeros_like(self.offsets), True)
        return slots

    def find(self, strings: Iterable[str]) -> np.ndarray:
        """The number of each string, or -1 for one that is not here."""
        asked = Strings.of(strings)
        return _number(asked.codes, asked.offsets, self._slots, self.codes, self.offsets, False)[0]

    def one_hot(self, strings: Iterable[str]) -> "csr_array":
        """A row for each string with a 1 in its column. An unknown string's row is empty."""
        numbers = self.find(strings)
        known = numbers[numbers >= 0]
        return csr(np.ones(len(known), np.float32), known, offsets_of(numbers >= 0), len(self))

    def to_parts(self) -> dict[str, Any]:
        return {"codes": self.codes, "offsets": self.offsets}

    @classmethod
    def from_parts(cls, codes: np.ndarray, offsets: np.ndarray) -> Self:
        check_offsets(offsets, len(codes))
        if codes.dtype != np.uint32 or codes.ndim != 1 or codes.max(initial=0) > 0x10FFFF:
            raise ValueError("a vocabulary does not hold text")
        return cls(Strings(codes, offsets))


@unchecked_kernel
def _number(
    codes: np.ndarray,
    offsets: np.ndarray,
    slots: np.ndarray,
    known_codes: np.ndarray,
    known_offsets: np.ndarray,
    learn: bool,
) -> tuple[np.ndarray, int]:
    """Look each string up in a hash table of the known ones. With `learn`, fill an empty table."""
    numbers = np.empty(len(offsets) - 1, np.int32)
    mask = np.uint64(len(slots) - 1)
    size = 0
    for string in range(len(numbers)):
        start, length = np.uint64(offsets[string]), np.uint64(offsets[string + 1] - offsets[string])
        digest = length
        for at in range(length):
            digest = (digest + codes[start + at]) * np.uint64(0x9E3779B97F4A7C15)
        slot = (digest >> np.uint64(32)) & mask
        number = slots[slot] - 1
        while number >= 0:
            known = np.uint64(known_offsets[number])
            if np.uint64(known_offsets[number + 1]) - known == length:
                matched = np.uint64(0)
                while matched < length and codes[start + matched] == known_codes[known + matched]:
                    matched += np.uint64(1)
                if matched == length:
                    break
            slot = (slot + np.uint64(1)) & mask
            number = slots[slot] - 1
        if number < 0 and learn:
            number, known = size, np.uint64(known_offsets[size])
            for at in range(length):
                known_codes[known + at] = codes[start + at]
            size += 1
            known_offsets[size] = known + length
            slots[slot] = size
        numbers[string] = number
    return numbers, size
