"""People's decisions as labelled rows: to train a model for the next wave, and to doubt."""

from dataclasses import replace

import numpy as np

from lexchain.data.dataset import Dataset, Headers
from lexchain.data.texts import Texts
from lexchain.errors import LexchainError
from lexchain.model.model import Model
from lexchain.registry.chain import Chain
from lexchain.tasks.coding.book import UNCODABLE, Codes
from lexchain.tasks.coding.browsing import entry_of
from lexchain.tasks.coding.ledger import Ledger
from lexchain.tasks.coding.session import Session
from lexchain.tasks.coding.views import Doubt, Doubts
from lexchain.tasks.doubts import DEFAULTS, find_doubts, summarise
from lexchain.tasks.train import train_model


def next_wave_model(session: Session) -> Model:
    with session.reading() as ledger:
        _, texts, codes = _decided(ledger)
        rows = _dataset(ledger, texts.followed_by(session.earlier), [*codes, *map(tuple, session.earlier_codes)])
    return train_model(session.chain, session.registry, rows, session.settings.seed)


def doubts(session: Session, limit: int) -> Doubts:
    with session.reading() as ledger:
        answers, texts, codes = _decided(ledger)
        rows, entries = _dataset(ledger, texts, codes), [entry_of(ledger, answer) for answer in answers]
    entries = [entries[place] for place in rows.places.tolist()]
    coders = np.array([entry.coder for entry in entries], object)
    smoother = Chain.resolve(session.registry, None, defaults=DEFAULTS).classifier
    chain = session.chain.model_copy(update={"classifier": smoother})
    found = find_doubts(chain, session.registry, rows, session.settings.seed, coders if len(set(coders)) > 1 else None)
    suggested = found.suggested.reshape(len(rows), -1).tolist()
    names = [[rows.labels.spelled[code] for code in codes if code >= 0] for codes in suggested]
    doubted = [row for row in found.order.tolist() if set(names[row]) != set(entries[row].codes)][: max(limit, 0)]
    return Doubts(summarise(found), [Doubt(entries[row], names[row], float(found.doubt[row])) for row in doubted])


def _decided(ledger: Ledger) -> tuple[list[int], Texts, list[Codes]]:
    given = {answer: stack[-1].codes for answer, stack in sorted(ledger.decisions.items())}
    answers = [answer for answer, codes in given.items() if UNCODABLE not in codes and ledger.answers.texts[answer]]
    return answers, ledger.answers.texts.take(np.array(answers, int)), [given[answer] for answer in answers]


def _dataset(ledger: Ledger, texts: Texts, codes: list[Codes]) -> Dataset:
    """The model chose these rows, so they are no random sample."""
    if not codes:
        raise LexchainError("Nobody has coded an answer yet.")
    settings, book, chosen = ledger.settings, ledger.book, np.ones(len(texts), bool)
    labels = [names if ledger.several else names[0] for names in map(book.spelled, codes)]
    separator = settings.joiner if ledger.several else None
    rows = Dataset.of(texts, labels, train_only=chosen, separator=separator, book=book.current)
    return replace(rows, headers=Headers(tuple(settings.text), ("code",), tuple(settings.context)))
