"""Why a model gave a text its label, found by deleting each word and asking again."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from itertools import chain, islice
from typing import Any

import numpy as np

from lexchain.contracts import calls
from lexchain.contracts.kinds import Representation, family, name_of
from lexchain.contracts.predictor import Answers
from lexchain.data import codesets
from lexchain.data.corpus import Corpus
from lexchain.data.spelling import spell
from lexchain.data.texts import Texts, clean
from lexchain.errors import LexchainError, listed
from lexchain.model.decisions import Decisions, Reason
from lexchain.model.model import BATCH_CHARACTERS, Model
from lexchain.tasks.columns import as_frame
from lexchain.tasks.explain.spans import Span, find_words, without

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
    "unfamiliar": "It is unlike the training texts of its class.",
    "empty": "There is no text to judge.",
    "unknown_words": "The model knows none of its words, so the label is a guess.",
    "no_promise": "The calibration rows were too few, or too often wrong, to promise at most {errors} errors. "
    "Every text goes to review.",
}


@dataclass(frozen=True)
class Word:
    """`effect` is how much of the label's lead goes when the word is deleted from all its `spans`.

    A context column counts as a word, `name=value`, with no span.
    """

    word: str
    effect: float
    label_without: Any
    spans: list[Span]


@dataclass(frozen=True)
class CodeWords:
    code: Any
    probability: float
    words_for: list[Word]
    words_against: list[Word]


@dataclass(frozen=True)
class Explanation:
    """Both lists of words have the strongest first. A blank text has no label."""

    text: str
    predicted: Any
    #: Its name in the code book.
    predicted_name: str | None
    confidence: float | None
    runner_up: Any
    decision: str | None
    reason: str | None
    why: str | None
    words_for: list[Word]
    words_against: list[Word]
    words_untried: int
    notes: dict[str, list[str]]
    #: With several codes: the words of each code that was given, or else of the likeliest.
    codes: list[CodeWords]

    def to_dict(self) -> dict[str, Any]:
        """What `lexchain explain --json` prints."""
        return asdict(self)


def explain(model: Model, text: str, context: Mapping[str, Any] | None = None) -> Explanation:
    if not isinstance(text, str):
        raise LexchainError(f"explain takes one text, not a {type(text).__name__}. Call it for each text.")
    cells = {name: spell(value) for name, value in (context or {}).items() if name in model.headers.context}
    if missing := [name for name in model.headers.context if name not in cells]:
        raise LexchainError(
            f'The model also needs the text\'s context: {listed(missing)}. Give --context "{missing[0]}=VALUE", or '
            "context= in Python. The value may be blank."
        )
    one, several = Texts([text], {name: [cell] for name, cell in cells.items()}), model.labels.several
    decisions = model.decide(Texts(clean(one), one.columns), 1 if several else 2, chances=several)
    row, places = as_frame(model, decisions).row(0, named=True), find_words(text, model.preprocessor.tokenizer)
    sides, notes, untried = [], {}, 0
    if places and decisions.reasons[0] != Reason.RULE:
        answers = model.answer(one)
        given = codesets.pairs(answers.given)[1].tolist() or [int(answers.predicted[0])]
        chosen = _shortlist(model, text, cells, places, int(answers.predicted[0]))
        words: dict[str, list[Span]] = {word: places[word] for word in chosen} | {
            f"{n}={cell}": [] for n, cell in cells.items() if cell
        }
        variants = chain(
            ((without(text, places[word]), cells) for word in chosen),
            ((text, cells | {name: ""}) for name, cell in cells.items() if cell),
        )
        after, instead = _ask(model, variants, given, len(text))
        effects = _leads(answers, given) - after
        effects[np.abs(effects) <= ROUNDING * np.abs(answers.scores).max()] = 0
        for label, column in zip(given, effects.T.tolist(), strict=True):
            tried = [Word(*found) for found in zip(words, column, instead, words.values(), strict=True)]
            tried.sort(key=lambda word: -abs(word.effect))
            chance = row["confidence"] if decisions.chances is None else round(float(decisions.chances[0, label]), 4)
            both = [word for word in tried if word.effect > 0], [word for word in tried if word.effect < 0]
            sides.append(CodeWords(model.labels.classes.tolist()[label], chance, *both))
        sides.sort(key=lambda side: -side.probability)
        notes, untried = _notes(model, answers.corpus), len(places) - len(chosen)
    return Explanation(
        text=text,
        predicted=row["predicted"],
        predicted_name=row.get("predicted_name"),
        confidence=row["confidence"],
        runner_up=row.get("predicted_2"),
        decision=row.get("decision"),
        reason=row.get("reason"),
        why=_why(model, decisions),
        words_for=sides[0].words_for if sides else [],
        words_against=sides[0].words_against if sides else [],
        words_untried=untried,
        notes=notes,
        codes=sides if several else [],
    )


def _why(model: Model, decisions: Decisions) -> str | None:
    if (reason := Reason(decisions.reasons[0])) is Reason.RULE:
        return "The code book gives this answer its code by rule."
    if model.promise is None:
        return None
    terms, why = model.promise.terms, WHY[reason.shown]
    if reason is Reason.CONTRADICTED:
        why = "People gave this very text another label."
    elif decisions.seen[0] >= 0 and reason <= Reason.UNSURE:
        why = (
            f"Training has seen this text, and people agreed on its label {'too rarely' if reason else 'often enough'} "
        )
        why += "for the promise of at most {errors} errors."
    return why.format(threshold=terms.threshold, errors=f"{100 * terms.max_error:g}%")


def _leads(answers: Answers, labels: list[int]) -> np.ndarray:
    """Each label's score above its rivals': half against the best of them, and half against their mean.

    A score alone would not do: those of naive Bayes all rise when a text gets shorter. Several codes have no rivals.
    """
    own = answers.scores[:, labels].astype(np.float64)
    if answers.choice:
        return own
    rivals = np.delete(answers.scores, labels, axis=1).astype(np.float64)
    return own - (rivals.max(axis=1) + rivals.mean(axis=1))[:, None] / 2


def _ask(
    model: Model, variants: Iterable[tuple[str, dict[str, str]]], labels: list[int], length: int
) -> tuple[np.ndarray, list[Any]]:
    """The labels' leads in each variant, and each one's own answer. The variants are made a batch at a time."""
    waiting, results = iter(variants), []
    while batch := list(islice(waiting, max(1, BATCH_CHARACTERS // length))):
        texts = Texts((text for text, _ in batch), {name: [cells[name] for _, cells in batch] for name in batch[0][1]})
        results += model.each_batch(texts, lambda got: (_leads(got, labels), got.given))
    leads, given = map(codesets.stacked, zip(*results, strict=True))
    return leads, model.labels.cells(given) if model.labels.several else model.labels.classes[given].tolist()


def _shortlist(model: Model, text: str, cells: dict[str, str], places: dict[str, list[Span]], label: int) -> list[str]:
    """The words to delete from the whole text: all, or those that matter most among their neighbours."""
    words, size = list(places), max(SHORTEST_LIST, TRIED_CHARACTERS // len(text))
    if len(words) <= size:
        return words

    def passages(word: str) -> tuple[str, str]:
        start, end = places[word][0]
        first = max(0, start - CONTEXT_CHARACTERS)
        passage = text[first : end + CONTEXT_CHARACTERS]
        return passage, without(passage, [(start - first, end - first)])

    pairs = ((passage, cells) for word in words for passage in passages(word))
    leads = _ask(model, pairs, [label], 2 * CONTEXT_CHARACTERS)[0][:, 0]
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
