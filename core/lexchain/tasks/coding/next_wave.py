"""A model for the next wave, from all that people decided."""

from dataclasses import replace

import numpy as np

from lexchain.data.dataset import Dataset, Headers
from lexchain.errors import LexchainError
from lexchain.model.model import Model
from lexchain.tasks.coding.session import Session
from lexchain.tasks.train import train_model


def next_wave_model(session: Session) -> Model:
    settings = session.settings
    with session.reading() as ledger:
        book, several, answers = ledger.book, ledger.several, sorted(ledger.decisions)
        given = [*(ledger.decisions[answer][-1].codes for answer in answers), *session.earlier_codes]
    if not given:
        raise LexchainError("Nobody has coded an answer yet, so there is no model to save.")
    texts = session.answers.texts.take(np.array(answers, int)).followed_by(session.earlier)
    labels = [codes if several else codes[0] for codes in map(book.spelled, given)]
    separator = settings.joiner if several else None
    rows = Dataset.of(texts, labels, train_only=np.ones(len(texts), bool), separator=separator, book=book.current)
    rows = replace(rows, headers=Headers(tuple(settings.text), ("code",), tuple(settings.context)))
    return train_model(session.chain, session.registry, rows, settings.seed)
