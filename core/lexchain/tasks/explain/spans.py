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
# Probing a run costs the square of its length.
LONGEST_PROBED_RUN = 100
_ENTITY = re.compile(r"&#?[0-9A-Za-z]+;")
# A piece of a text, in the letters that `_kind` gives to its characters.
_PIECE = re.compile("w[wm]*(?:'w[wm]*)*|.m*")


def find_words(text: str, tokenizer: Tokenizer) -> dict[str, list[Span]]:
    """Each distinct word, as first written, and its places. What the tokenizer drops counts as words too."""
    runs = list(re.finditer(r"\S+", text))
    distinct = list(dict.fromkeys(run[0] for run in runs))
    pieces = {
        run: _token_spans(run, tokens) or _probed_spans(run, list(tokens), tokenizer) or _plain_spans(run)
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
    if "\U0001f3fb" <= character <= "\U0001f3ff":  # Skin tones.
        return "m"
    return "m" if character and unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf") else "."


def _plain_spans(run: str, offset: int = 0) -> list[Span]:
    whole_entities = _ENTITY.sub(lambda entity: "&".ljust(len(entity[0]), "\u200d"), run)
    pieces = _PIECE.finditer("".join(map(_kind, whole_entities)))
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


def _probed_spans(run: str, tokens: list[str], tokenizer: Tokenizer) -> list[Span]:
    """The places of tokens that were respelled, from what the tokenizer makes of each head and tail of the run."""
    if not tokens or len(run) > LONGEST_PROBED_RUN or _UNSPACED.search(run) or len(_plain_spans(run)) == 1:
        return []
    inside = {at for entity in _ENTITY.finditer(run) for at in range(entity.start() + 1, entity.end())}
    cuts = [at for at in range(len(run) + 1) if at in (0, len(run)) or (at not in inside and _kind(run[at]) != "m")]
    parts = list(map(list, calls.tokenize(tokenizer, [run[:at] for at in cuts] + [run[at:] for at in cuts])))
    heads, tails = zip(cuts, parts, strict=False), zip(cuts, parts[len(cuts) :], strict=True)
    ends = {len(head) - 1: at for at, head in reversed(list(heads)) if head == tokens[: len(head)]}
    starts = {len(tokens) - len(tail): at for at, tail in tails if tail == tokens[len(tokens) - len(tail) :]}
    spans: list[Span] = []
    done = 0
    for number in range(len(tokens)):
        start, end = starts.get(number, -1), ends.get(number, -1)
        if not done <= start < end or any(map(str.isalnum, _ENTITY.sub("", run[done:start]))):
            return []
        spans += [*_plain_spans(run[done:start], done), (start, end)]
        done = end
    return [] if any(map(str.isalnum, _ENTITY.sub("", run[done:]))) else spans + _plain_spans(run[done:], done)
