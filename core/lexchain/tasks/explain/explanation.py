"""Why a model gave a text its label, found by deleting each word and asking again."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

import numpy as np

from lexchain.contracts import calls
from lexchain.contracts.kinds import Representation, family, name_of
from lexchain.data.corpus import Corpus
from lexchain.data.texts import as_texts
from lexchain.errors import LexchainError
from lexchain.model.model import BATCH_CHARACTERS, Model
from lexchain.tasks.explain.spans import Span, find_words, without
from lexchain.tasks.predict import as_frame

# The variants of a text hold about this many characters in all. A longer text gets a shortlist of words.
TRIED_CHARACTERS = 2**23
SHORTEST_LIST = 32
CONTEXT_CHARACTERS = 60
# Scores are single precision, so an effect below this share of the largest score is rounding.
ROUNDING = 1e-6

# By `reason`. One text is too few to show drift.
WHY = {
    None: "Its confidence reaches the {threshold:.2%} that the promise of at most {errors} errors needs. "
    "In a batch it still goes to review if the batch as a whole has drifted.",
    "unsure": "Its confidence is below the {threshold:.2%} that the promise of at most {errors} errors needs.",
    "empty": "There is no text to judge.",
    "unknown_words": "The model knows none of its words, so the label is a guess.",
    "no_promise": "The calibration rows were too few, or too often wrong, to promise at most {errors} errors. "
    "Every text goes to review.",
}


@dataclass(frozen=True)
class Word:
    """`effect` is how much of the label's lead goes when the word is deleted from all its `spans`."""

    word: str
    effect: float
    label_without: Any
    spans: list[Span]


@dataclass(frozen=True)
class Explanation:
    """Both lists of words have the strongest first. A blank text has no label."""

    text: str
    predicted: Any
    confidence: float | None
    runner_up: Any
    decision: str | None
    reason: str | None
    why: str | None
    words_for: list[Word]
    words_against: list[Word]
    words_untried: int
    notes: dict[str, list[str]]

    def to_dict(self) -> dict[str, Any]:
        """What `lexchain explain --json` prints."""
        return asdict(self)


def explain(model: Model, text: str) -> Explanation:
    if not isinstance(text, str):
        raise LexchainError(f"explain takes one text, not a {type(text).__name__}. Call it for each text.")
    row = as_frame(model, model.decide(as_texts([text]), top=2)).row(0, named=True)
    places = find_words(text, model.preprocessor.tokenizer)
    tried, notes = [], {}
    if places:
        answers = model.answer([text])
        label, scores = int(answers.predicted[0]), answers.scores
        chosen = _shortlist(model, text, places, label)
        after, labels = _ask(model, (without(text, places[word]) for word in chosen), label, len(text))
        effects = _lead(scores, label) - after
        effects[np.abs(effects) <= ROUNDING * np.abs(scores).max()] = 0
        found = zip(chosen, effects.tolist(), model.labels.classes[labels].tolist(), strict=True)
        tried = [Word(word, effect, instead, places[word]) for word, effect, instead in found]
        notes = _notes(model, answers.corpus)
    tried.sort(key=lambda word: -abs(word.effect))
    return Explanation(
        text=text,
        predicted=row["predicted"],
        confidence=row["confidence"],
        runner_up=row["predicted_2"],
        decision=row.get("decision"),
        reason=row.get("reason"),
        why=_why(model, row.get("reason")),
        words_for=[word for word in tried if word.effect > 0],
        words_against=[word for word in tried if word.effect < 0],
        words_untried=len(places) - len(tried),
        notes=notes,
    )


def _why(model: Model, reason: str | None) -> str | None:
    if model.promise is None:
        return None
    terms = model.promise.terms
    return WHY[reason].format(threshold=terms.threshold, errors=f"{100 * terms.max_error:g}%")


def _lead(scores: np.ndarray, label: int) -> np.ndarray:
    """The label's score above its rivals': half against the best of them, and half against their mean.

    A score alone would not do: those of naive Bayes all rise when a text gets shorter.
    """
    rivals = np.delete(scores, label, axis=1).astype(np.float64)
    return scores[:, label] - (rivals.max(axis=1) + rivals.mean(axis=1)) / 2


def _ask(model: Model, texts: Iterable[str], label: int, length: int) -> tuple[np.ndarray, np.ndarray]:
    """The label's lead in each text, and each one's own label. The texts are made a batch at a time."""
    waiting, results = iter(texts), []
    while batch := list(islice(waiting, max(1, BATCH_CHARACTERS // length))):
        results += model.each_batch(batch, lambda got: np.column_stack([_lead(got.scores, label), got.predicted]))
    leads, labels = np.concatenate(results).T
    return leads, labels.astype(int)


def _shortlist(model: Model, text: str, places: dict[str, list[Span]], label: int) -> list[str]:
    """The words to delete from the whole text: all, or those that matter most among their neighbours."""
    words, size = list(places), max(SHORTEST_LIST, TRIED_CHARACTERS // len(text))
    if len(words) <= size:
        return words

    def passages(word: str) -> tuple[str, str]:
        start, end = places[word][0]
        first = max(0, start - CONTEXT_CHARACTERS)
        passage = text[first : end + CONTEXT_CHARACTERS]
        return passage, without(passage, [(start - first, end - first)])

    pairs = (passage for word in words for passage in passages(word))
    leads, _ = _ask(model, pairs, label, 2 * CONTEXT_CHARACTERS)
    guesses = (leads[::2] - leads[1::2]) * (1 + np.log([len(spans) for spans in places.values()]))
    order, quarter = np.argsort(-guesses, kind="stable").tolist(), size // 4
    # The first words are tried too, for a representation that reads only the start of a text.
    return [words[n] for n in sorted({*order[: 2 * quarter], *order[-quarter:], *range(quarter)})]


def _notes(model: Model, corpus: Corpus) -> dict[str, list[str]]:
    """What each representation has to say. A note that two of them share is given once."""
    notes: dict[str, list[str]] = {}
    for plugin in family(model.predictor.representation):
        if isinstance(plugin, Representation):
            given = {note for earlier in notes.values() for note in earlier}
            new = [note for note in dict.fromkeys(calls.notes(plugin, corpus)) if note not in given]
            if new:
                notes.setdefault(name_of(plugin), []).extend(new)
    return notes
