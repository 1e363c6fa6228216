"""Texts as words and punctuation, read alike whatever the chain's tokenizer, stop words and stemmer."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lexchain.plugin import Strings
from lexchain_builtin.tokenizers._forks import refuse_after_fork


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FULL_STOPS = frozenset(".!?")
PAUSES = frozenset(",;:()\n\u2013\u2014") | {"--", " - "}
CONTRASTS = word_set("but however yet")
CONCESSIONS = word_set("although though despite while whereas")
NEGATIONS = word_set(
    "not n't no never nothing none nobody neither nor without hardly barely scarcely cannot "
    "dont doesnt didnt isnt wasnt arent werent cant wont wouldnt couldnt shouldnt hasnt havent"
)
LINKS = word_set("because if when unless since until except")

_TOKEN = (
    r"(?i)n't|'(?:s|re|ve|ll|d|m)\b|[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:[.,]\d+)*"
    r"|[:;]-?[()]|--| - |[.!?,;:()\n\u2013\u2014]|\p{Extended_Pictographic}"
)


@dataclass(frozen=True, eq=False)
class Passage:
    """Text i is the tokens `offsets[i]:offsets[i + 1]`. `ids` index `words`, which are in lower case."""

    words: Strings
    ids: np.ndarray
    offsets: np.ndarray
    spellings: Sequence[str]
    spelling_ids: np.ndarray

    @classmethod
    def read(cls, texts: Sequence[str]) -> "Passage":
        import polars as pl

        refuse_after_fork("Reading sentiment")
        lists = (
            pl.Series([text.encode(errors="replace") for text in texts], dtype=pl.Binary)
            .cast(pl.String)
            .str.normalize("NFKC")
            .str.replace_all(r"[\u2019\u02bc`]", "'")
            .str.replace_all(r"https?://\S+|\p{Cf}", "")
            .str.replace_all(r"(?i)n ?' ?t\b", " n't")
            .str.extract_all(_TOKEN)
        )
        tokens = lists.explode(empty_as_null=False)
        distinct = tokens.unique(maintain_order=True)
        spellings = distinct.to_list()
        spelling_ids = tokens.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int32)
        words, numbers = Strings.of(map(str.casefold, spellings)).distinct()
        offsets = np.concatenate([[0], np.cumsum(lists.list.len().to_numpy(), dtype=np.int64)])
        return cls(words, numbers[spelling_ids], offsets, spellings, spelling_ids)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def among(self, words: Collection[str]) -> np.ndarray:
        """Whether each token is one of these words."""
        return np.fromiter(map(words.__contains__, self.words), bool, len(self.words))[self.ids]

    def count(self, marked: np.ndarray) -> np.ndarray:
        """The marked tokens in each text, and at least 1, to divide by."""
        return np.maximum(np.bincount(self.rows[marked], minlength=len(self)), 1)

    @cached_property
    def before(self) -> np.ndarray:
        """The token before each one in its sentence, or -1."""
        return latest(np.ones(len(self.ids), bool), self.sentences)

    @cached_property
    def after(self) -> np.ndarray:
        """The token after each one in its sentence, or -1."""
        return upcoming(np.ones(len(self.ids), bool), self.sentences)

    @cached_property
    def rows(self) -> np.ndarray:
        """Each token's text."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.offsets))

    @cached_property
    def is_word(self) -> np.ndarray:
        return ~self.among(FULL_STOPS | PAUSES)

    @cached_property
    def sentences(self) -> np.ndarray:
        """Each token's sentence, as a rising number."""
        starts = np.diff(self.rows, prepend=-1) > 0
        starts[1:] |= self.among(FULL_STOPS)[:-1]
        return np.cumsum(starts, dtype=np.int32) - 1

    @cached_property
    def clauses(self) -> np.ndarray:
        """Each token's clause, as a rising number. Punctuation and conjunctions such as "but" begin one."""
        starts = self.among(PAUSES | CONTRASTS | CONCESSIONS | LINKS)
        return self.sentences + np.cumsum(starts, dtype=np.int32)


def latest(marked: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """For each token, the last marked token before it in the same span, or -1."""
    found = np.full(len(marked), -1, np.int32)
    found[1:] = np.maximum.accumulate(np.where(marked, np.arange(len(marked), dtype=np.int32), -1))[:-1]
    return np.where(spans[found] == spans, found, -1)


def upcoming(marked: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """For each token, the first marked token after it in the same span, or -1."""
    found = latest(marked[::-1], spans[::-1])[::-1]
    return np.where(found >= 0, len(marked) - 1 - found, -1)


def holds(marked: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """Whether each of these tokens is marked. -1 is no token."""
    return marked[tokens] & (tokens >= 0)
