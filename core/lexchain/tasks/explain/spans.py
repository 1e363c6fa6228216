"""Where a text's words stand in it, and the text with some cut out."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from lexchain.contracts import calls
from lexchain.contracts.kinds import Tokenizer

Span = tuple[int, int]

# Kana and the Chinese characters, which are written without spaces.
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")
# A token with more of them than this is a phrase that the tokenizer could not split.
LONGEST_UNSPACED_WORD = 4
# A piece of a text, in the letters that `_kind` gives to its characters.
_PIECE = re.compile("w[wm]*(?:'w[wm]*)*|.m*")


def find_words(text: str, tokenizer: Tokenizer) -> dict[str, list[Span]]:
    """Each distinct word, as first written, and its places. What the tokenizer drops counts as words too."""
    runs = list(re.finditer(r"\S+", text))
    distinct = list(dict.fromkeys(run[0] for run in runs))
    pieces = {
        run: _token_spans(run, tokens) or _plain_spans(run)
        for run, tokens in zip(distinct, calls.tokenize(tokenizer, distinct), strict=True)
    }
    spellings: dict[str, str] = {}
    words = defaultdict(list)
    for run in runs:
        for start, end in pieces[run[0]]:
            word = run[0][start:end]
            words[spellings.setdefault(_fold(word), word)].append((run.start() + start, run.start() + end))
    return dict(words)


def without(text: str, spans: Iterable[Span]) -> str:
    """The text as if the spans, which are in order, had never been typed."""
    kept, at = [], 0
    for start, end in spans:
        kept.append(text[at:start])
        before, after = text[start - 1 : start] if start else "", text[end : end + 1]
        if after == " " and not before.strip():
            end += 1
        elif before == " " and not after:
            kept[-1] = kept[-1][:-1]
        elif _kind(before) + _kind(after) in ("ww", "mw"):
            kept.append(" ")
        at = end
    return "".join(kept) + text[at:]


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKD", text).casefold()


@cache
def _kind(character: str) -> str:
    """w: part of a word. m: a mark on the character before. ': an apostrophe. A full stop: all else."""
    if character in ("'", "\u2019"):
        return "'"
    if character.isalnum():
        return "." if _UNSPACED.match(character) else "w"
    return "m" if character and unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf") else "."


def _plain_spans(run: str, offset: int = 0) -> list[Span]:
    pieces = _PIECE.finditer("".join(map(_kind, run)))
    return [(offset + piece.start(), offset + piece.end()) for piece in pieces]


def _token_spans(run: str, tokens: Sequence[str]) -> list[Span]:
    """The tokens' places and the punctuation between them. Empty if the tokenizer rewrote or lost a letter."""
    letters = [_fold(character) for character in run]
    folded, origins = "".join(letters), [place for place, spelled in enumerate(letters) for _ in spelled]
    spans: list[Span] = []
    done = at = 0
    for token in filter(None, map(_fold, tokens)):
        if (found := folded.find(token, at)) < 0 or len(_UNSPACED.findall(token)) > LONGEST_UNSPACED_WORD:
            return []
        at = found + len(token)
        start, end = origins[found], origins[at - 1] + 1
        if start < done or any(map(str.isalnum, run[done:start])):
            return []
        spans += [*_plain_spans(run[done:start], done), (start, end)]
        done = end
    return [] if any(map(str.isalnum, run[done:])) else spans + _plain_spans(run[done:], done)
