"""Tasks, the history, the code book and the words for a code, as people see them."""

import numpy as np

from lexchain.contracts.predictor import Predictor
from lexchain.data import codesets
from lexchain.data.codesets import NONE
from lexchain.data.texts import Texts
from lexchain.model.preprocessing import Preprocessor
from lexchain.tasks.coding.ledger import Ledger
from lexchain.tasks.coding.outcome import Outcome
from lexchain.tasks.coding.views import CodeCount, Entry, History, Task, Word
from lexchain.tasks.explain.spans import find_words, without

#: Only the start of a long text is searched for telling words, and only the best are given.
EXPLAINED_CHARACTERS, WORDS = 1_000, 5


def task_of(ledger: Ledger, answer: int) -> Task:
    answers, book, opinion = ledger.answers, ledger.book, ledger.opinion
    is_blind, chances, proposed = bool(ledger.audit and ledger.audit.pool[answer]), dict[str, float](), []
    if opinion and not is_blind:
        proposed = book.spelled(opinion.codes[answer].tolist())
        for code, chance in zip(opinion.ranked[answer].tolist(), opinion.chances[answer].tolist(), strict=True):
            if code != NONE:
                chances.setdefault(book.spelled([code])[0], round(chance, 3))
    shown = answers.texts[answer], answers.context(answer), int(answers.rows[answer])
    return Task(answer, *shown, list(chances), list(chances.values()), proposed, is_blind)


def history(ledger: Ledger, search: str, coder: str | None, code: str | None, offset: int, limit: int) -> History:
    answers, book, words = ledger.answers, ledger.book, search.casefold().split()
    found = [stack[-1] for stack in reversed(ledger.decisions.values())]
    if coder is not None:
        found = [decision for decision in found if decision.event.coder == coder]
    if code is not None:
        number = book.number(code)
        found = [decision for decision in found if number in book.now(decision.codes)]
    if words:
        names = [f"{book.entries[now].code} {book.entries[now].name}" for now in book.into]
        lines = (" ".join([answers.texts[d.event.answer], d.event.coder, *(names[c] for c in d.codes)]) for d in found)
        found = [d for d, line in zip(found, map(str.casefold, lines), strict=True) if all(w in line for w in words)]
    shown = found[max(offset, 0) :][: max(limit, 0)]
    return History(len(found), [entry_of(ledger, decision.event.answer) for decision in shown])


def entry_of(ledger: Ledger, answer: int) -> Entry:
    answers, last = ledger.answers, ledger.decisions[answer][-1]
    shown = answers.texts[answer], answers.context(answer), int(answers.rows[answer]), ledger.book.spelled(last.codes)
    return Entry(answer, *shown, last.event.coder, last.event.time, last.wrong is not None)


def code_counts(ledger: Ledger, examples: int) -> list[CodeCount]:
    book, outcome, rows = ledger.book, Outcome.of(ledger), ledger.answers.rows
    answers, codes = codesets.pairs(outcome.codes)
    weights = outcome.by_person, rows * ledger.coded, rows * ~ledger.coded
    counts = np.array([np.bincount(codes, weight[answers], len(book.entries)) for weight in weights], int).tolist()
    shown: list[list[str]] = [[] for _ in book.entries]
    for answer in reversed(ledger.decisions):
        for code in ledger.codes_of(answer) or ():
            if len(shown[code]) < examples:
                shown[code].append(ledger.answers.texts[answer])
    return [
        CodeCount(
            *(entry.code, entry.name, entry.description, entry.parent, entry.code in book.current.headings),
            *(counts[0][number], counts[1][number], counts[2][number]),
            [*shown[number], *entry.examples][:examples],
        )
        for number, entry in ((number, book.entries[number]) for number in book.live)
    ]


def words_for(task: Task, code: int, preprocessor: Preprocessor, predictor: Predictor) -> list[Word]:
    text = task.text[:EXPLAINED_CHARACTERS]
    places = find_words(text, preprocessor.tokenizer)
    variants = [text, *(without(text, spans) for spans in places.values())]
    texts = Texts(variants, {name: [cell] * len(variants) for name, cell in task.context.items()})
    scores = predictor.answer(preprocessor(texts)).scores
    leads = scores[:, code] - scores.mean(axis=1)
    words = map(Word, places, (leads[0] - leads[1:]).tolist(), places.values())
    best = sorted(words, key=lambda word: -word.effect)[:WORDS]
    return [word for word in best if word.effect > max(best[0].effect / 4, 0)]
