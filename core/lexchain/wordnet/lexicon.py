"""From words to senses and back."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import repeat
from typing import TypeVar

import numpy as np

from lexchain.errors import LexchainError
from lexchain.wordnet.lists import Lists
from lexchain.wordnet.morphology import PARTS_OF_SPEECH, candidates, needs_final_e

Ids = TypeVar("Ids", int, np.ndarray)


class Lexicon:
    """The half of `WordNet` that knows words. `read` gives a stored array by its name."""

    def __init__(self, read: Callable[[str], np.ndarray]) -> None:
        self._read = read

    @cached_property
    def lemmas(self) -> tuple[str, ...]:
        """Every dictionary form, in lower case and with `_` for a space. A lemma id indexes this."""
        return self._lines("lemmas")

    @cached_property
    def synonyms(self) -> Lists:
        """The lemma ids of each sense."""
        return self._lists("synonyms")

    def senses(self, words: Iterable[str], pos: str = PARTS_OF_SPEECH) -> Lists:
        """Each word's senses: by part of speech, its own before its base forms', the commonest first."""
        rows, entries, forms = self._entries(words, pos)
        found = self._entry_senses.take(entries)
        rows = rows[found.rows()]
        first = np.sort(np.unique(rows << 32 | found.values, return_index=True)[1])
        return Lists.from_lengths(np.bincount(rows[first], minlength=len(forms)), found.values[first])

    def base_forms(self, words: Iterable[str]) -> list[str | None]:
        """Each word's commonest dictionary form (`was` is `be`, not a plural of `wa`), or None."""
        rows, entries, forms = self._entries(words, PARTS_OF_SPEECH)
        order = np.lexsort((-self._entry_counts[entries], rows))
        known, first = np.unique(rows[order], return_index=True)
        lemmas = entries[order[first]] // len(PARTS_OF_SPEECH)
        bases: list[str | None] = [None] * len(forms)
        for row, lemma in zip(known.tolist(), lemmas.tolist(), strict=True):
            base = self.lemmas[lemma]
            if base != forms[row] and needs_final_e(forms[row], base) and f"{base}e" in self._lemma_ids:
                base += "e"
            bases[row] = base
        return bases

    def name(self, sense: int) -> str:
        """A sense's usual name, such as `bank.n.01`."""
        lemma = int(self.synonyms[sense][0])
        return next(
            f"{self.lemmas[lemma]}.{pos}.{senses.index(sense) + 1:02}"
            for pos in PARTS_OF_SPEECH
            if sense in (senses := self._entry_senses[_entry(lemma, pos)].tolist())
        )

    def sense(self, name: str) -> int:
        """The sense with a name such as `bank.n.01`."""
        try:
            lemma, pos, number = name.rsplit(".", 2)
            senses = self._entry_senses[_entry(self._lemma_ids[lemma], "a" if pos == "s" else pos)]
            return dict(enumerate(senses.tolist(), 1))[int(number)]
        except (ValueError, KeyError):
            raise LexchainError(f"WordNet has no sense {name!r}. A name looks like 'bank.n.01'.") from None

    def _entries(self, words: Iterable[str], pos: str) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """Word numbers, the entries that those words may be forms of, and the words as looked up."""
        if isinstance(words, str):
            raise LexchainError(f"WordNet looks up many words at once: pass [{words!r}].")
        if not pos or set(pos) - set(PARTS_OF_SPEECH):
            raise LexchainError(f"pos={pos!r} is not a part of speech. Use letters from n, v, a and r.")
        forms = [word.lower().replace(" ", "_") for word in words]
        own = self._ids(forms)
        row_parts, entry_parts = [], []
        for part in sorted(set(pos), key=PARTS_OF_SPEECH.index):
            inflected, bases = candidates(forms, part, self._exceptions[part])
            row_parts += [np.arange(len(forms)), np.array(inflected, np.int64)]
            entry_parts += [_entry(own, part), _entry(self._ids(bases), part)]
        rows, entries = np.concatenate(row_parts), np.concatenate(entry_parts)
        offsets = self._entry_senses.offsets
        exists = np.flatnonzero((entries >= 0) & (offsets[entries + 1] > offsets[entries]))
        order = exists[np.argsort(rows[exists], kind="stable")]
        return rows[order], entries[order], forms

    def _ids(self, forms: list[str]) -> np.ndarray:
        return np.fromiter(map(self._lemma_ids.get, forms, repeat(-1)), np.int64, len(forms))

    @cached_property
    def _lemma_ids(self) -> dict[str, int]:
        return dict(zip(self.lemmas, range(len(self.lemmas)), strict=True))

    @cached_property
    def _entry_senses(self) -> Lists:
        return self._lists("entry_senses")

    @cached_property
    def _entry_counts(self) -> np.ndarray:
        return self._read("entry_counts")

    @cached_property
    def _exceptions(self) -> dict[str, dict[str, list[str]]]:
        return {
            pos: {form: bases for form, *bases in map(str.split, self._lines(f"exceptions_{pos}"))}
            for pos in PARTS_OF_SPEECH
        }

    def _lines(self, name: str) -> tuple[str, ...]:
        return tuple(self._read(name).tobytes().decode().split("\n"))

    def _lists(self, name: str) -> Lists:
        return Lists.from_lengths(self._read(f"{name}_lengths"), self._read(name))


def _entry(lemma: Ids, pos: str) -> Ids:
    """An entry is a lemma in one part of speech."""
    return lemma * len(PARTS_OF_SPEECH) + list(PARTS_OF_SPEECH).index(pos)
