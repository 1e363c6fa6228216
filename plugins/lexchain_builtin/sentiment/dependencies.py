"""The parser that follows spaCy's typed dependencies."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from threading import Lock
from typing import Any

import numpy as np

from lexchain.plugin import LexchainError
from lexchain_builtin.sentiment.passage import Passage
from lexchain_builtin.sentiment.tagger import MODIFIER, NOUN, OTHER, PRONOUN, VERB, coarse, mark_demonstratives

# A longer sentence is parsed in pieces, so that memory stays bounded.
LONGEST_SENTENCE = 200

_lock = Lock()  # spaCy adds each new word to a table that its threads would share.


def parse(passage: Passage) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each token's part of speech, the noun that it is said of, and its verb's object (or -1)."""
    size = len(passage.ids)
    tags, links = np.full(size, OTHER, np.int8), np.full((size, 2), -1, np.int32)
    heads, relations = list(range(size)), [""] * size
    with _lock:
        for at, (token, start) in enumerate(_parsed_tokens(passage)):
            tags[at] = coarse(token.text.casefold(), token.tag_)
            heads[at], relations[at] = start + token.head.i, token.dep_
    tags[~passage.is_word] = OTHER
    mark_demonstratives(passage, tags)

    nouns = np.flatnonzero((tags == NOUN) | (tags == PRONOUN)).tolist()
    subjects = {heads[at]: at for at in nouns if relations[at] in ("nsubj", "nsubjpass")}
    objects = {heads[at]: at for at in nouns if relations[at] in ("dobj", "attr")}
    subjects |= {at: at for at in nouns}
    for at in np.flatnonzero((tags == VERB) | (tags == MODIFIER)).tolist():
        path = [at]
        while path[-1] not in subjects and heads[path[-1]] != path[-1]:
            path.append(heads[path[-1]])
        verb = next((node for node in path if tags[node] == VERB and not relations[node].startswith("aux")), -1)
        links[at] = subjects.get(path[-1], -1), objects.get(verb, -1)
    return tags, links[:, 0], links[:, 1]


def _parsed_tokens(passage: Passage) -> Iterator[tuple[Any, int]]:
    """Every token as spaCy sees it, with the place where its sentence starts."""
    pipeline = _pipeline()
    from spacy.tokens import Doc

    words = [passage.spellings[number] for number in passage.spelling_ids.tolist()]
    edges = [*np.flatnonzero(np.diff(passage.sentences, prepend=-1)).tolist(), len(words)]
    starts = [at for start, end in pairwise(edges) for at in range(start, end, LONGEST_SENTENCE)]
    sentences = (Doc(pipeline.vocab, words[start:end]) for start, end in pairwise([*starts, len(words)]))
    for start, sentence in zip(starts, pipeline.pipe(sentences, batch_size=128), strict=True):
        for token in sentence:
            yield token, start


@cache
def _pipeline() -> Any:
    try:
        import en_core_web_sm
    except ImportError as error:
        raise LexchainError(
            f"parser=spacy needs spaCy and its English model ({error}). Install both with: "
            'pip install ".[spacy]" && python -m spacy download en_core_web_sm (in lexchain\'s folder), '
            "or with: conda install -c conda-forge spacy-model-en_core_web_sm"
        ) from error
    return en_core_web_sm.load(exclude=["ner", "lemmatizer", "attribute_ruler", "senter"])
