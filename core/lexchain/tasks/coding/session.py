"""An open project file: transactions on its ledger, and a model that keeps up with it."""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from lexchain.contracts.predictor import Predictor
from lexchain.data import codesets
from lexchain.data.texts import as_texts
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.tasks.coding.answers import Distinct
from lexchain.tasks.coding.creation import read_earlier
from lexchain.tasks.coding.learner import Learner, Lessons, Opinion
from lexchain.tasks.coding.ledger import Ledger
from lexchain.tasks.coding.settings import Settings
from lexchain.tasks.coding.store import Store
from lexchain.tasks.coding.strategy import Strategy
from lexchain.tasks.coding.trainer import Trainer

#: The model is trained again after this many decisions, or this share of all so far and of so many earlier labels.
LEAST_NEWS, NEWS_SHARE, MOST_EARLIER = 10, 0.05, 1_000
#: In the background, a plan serves for one more event with every so many answers, so that a key press stays quick.
PLAN_ANSWERS = 5_000


class Session:
    def __init__(self, path: Path, registry: Registry, background: bool) -> None:
        self.store, self.registry = Store(path), registry
        with self.store.transaction(writes=False):
            self.settings = Settings(**json.loads(self.store.get("settings.json")))
            self.answers = Distinct.load(self.store, self.settings.context)
            self.earlier, self.earlier_codes = read_earlier(self.store, self.settings.context)
        self.chain = Chain(**self.settings.chain)
        self.learner = Learner(self.chain, registry, self.answers.texts, self.answers.rows, self.settings.seed)
        self.trainer = Trainer(self.learner) if background else None
        self.predictor: Predictor | None = None
        self._lock, self._tried = threading.RLock(), -1
        self._start_afresh()

    @contextmanager
    def reading(self) -> Iterator[Ledger]:
        with self._lock, self.store.transaction(writes=False):
            self.ledger.catch_up()
            yield self.ledger

    @contextmanager
    def writing(self) -> Iterator[Ledger]:
        """What is added is on the disk once the block has ended, or else is forgotten."""
        with self._lock:
            saved = None
            try:
                with self.store.transaction(writes=True):
                    self.ledger.catch_up()
                    saved = self.ledger.last
                    yield self.ledger
            except BaseException:
                if saved != self.ledger.last:
                    self._start_afresh()
                raise

    def keep_up(self) -> None:
        """Train if there is enough to learn: at once or, in the background, soon."""
        with self._lock:
            with self.reading() as ledger:
                if self.trainer and self.trainer.is_busy or not self._is_due(ledger):
                    return
                self._tried = ledger.news
            if self.trainer:
                self.trainer.start(self.lessons, partial(self._adopt, self._tried))
            else:
                self._adopt(self._tried, self.learner.learn(self.lessons()))

    def current_predictor(self) -> Predictor | None:
        """The file keeps the model's opinions, and not the model, so that must be trained once after opening."""
        with self._lock:
            if not self.predictor and not self.trainer and (learned := self.learner.learn(self.lessons())):
                self.predictor = learned[1]
            return self.predictor

    def lessons(self) -> Lessons:
        with self.reading() as ledger:
            book, several = ledger.book, ledger.several
            given = self.answers.rules | {answer: stack[-1].codes for answer, stack in ledger.decisions.items()}
            firsts = [stack[0].event.data for stack in ledger.decisions.values()]
        trials = np.array([(data["margin"], data["missed"]) for data in firsts if "margin" in data]).reshape(-1, 2)
        answers = [answer for answer in sorted(given) if self.answers.texts[answer]]
        teachers = [number for number in book.live if book.entries[number].code not in book.current.headings]
        words = [(text, (number,)) for number in teachers for text in book.current.lessons(book.entries[number])]
        others = self.earlier.followed_by(as_texts([text for text, _ in words]))
        codes = [*map(given.__getitem__, answers), *self.earlier_codes, *(codes for _, codes in words)]
        targets = book.renumbered(as_matrix(codes))
        return Lessons(np.array(answers, int), others, len(self.earlier), targets, len(book.entries), several, trials)

    def close(self) -> None:
        if self.trainer:
            self.trainer.close()
        with self._lock:
            self.store.sql.close()

    def _start_afresh(self) -> None:
        self.ledger = Ledger(self.store, self.settings, self.answers)
        self.strategy = Strategy(
            self.ledger, len(self.earlier), 1 + len(self.answers) // PLAN_ANSWERS if self.trainer else 1
        )

    def _is_due(self, ledger: Ledger) -> bool:
        if ledger.coded.all() or ledger.is_promised:
            return False
        if not ledger.trained or (self.trainer and self._tried < 0):
            return ledger.news > self._tried
        last = max(ledger.trained.data["news"], self._tried)
        lessons = len(ledger.decisions) + min(len(self.earlier), MOST_EARLIER)
        return last < ledger.edited or ledger.news - last >= max(LEAST_NEWS, NEWS_SHARE * lessons)

    def _adopt(self, news: int, learned: tuple[Opinion, Predictor] | None) -> None:
        if learned:
            with self.writing() as ledger:
                if not ledger.trained or ledger.trained.data["news"] < news:
                    self.store.put_arrays("opinion.npz", vars(learned[0]))
                    ledger.add("train", news=news)
            self.predictor = learned[1]


def as_matrix(answers: Sequence[Sequence[int]]) -> np.ndarray:
    """Each answer's codes, as in `codesets`."""
    rows = np.repeat(np.arange(len(answers)), list(map(len, answers))) if answers else np.empty(0, int)
    return codesets.from_pairs(rows, np.array([code for codes in answers for code in codes], int), len(answers))
