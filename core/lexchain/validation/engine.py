"""Runs chains on splits, and does the work that they share once."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from time import perf_counter
from typing import TypeVar

import numpy as np

from lexchain.contracts import calls
from lexchain.contracts.chooser import Chooser
from lexchain.contracts.kinds import family as members_of
from lexchain.data import codesets
from lexchain.data.corpus import Corpus
from lexchain.data.dataset import Dataset
from lexchain.data.splits import Split, subsample
from lexchain.errors import LexchainError
from lexchain.gate.target import Target
from lexchain.model import fitting
from lexchain.model.overrules import Rules
from lexchain.model.preprocessing import Preprocessor
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.runtime.memo import Memo
from lexchain.runtime.notices import without_notices
from lexchain.runtime.threads import thread_map

T = TypeVar("T")

WARM_UP_ROWS = 150


@dataclass(frozen=True, eq=False)
class Cell:
    """One chain on one split: each test row's class or codes (-1 for none), or else an `error`.

    With a target, `accepted` marks the rows that pass its threshold. The seconds include the shared
    work, as if the chain had run alone.
    """

    predicted: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0
    accepted: np.ndarray | None = None
    error: str | None = None


Finished = Callable[[Chain, Split, Cell], None]


def families(chains: Sequence[Chain]) -> list[list[Chain]]:
    """The chains, gathered by the features that they share."""
    gathered: dict[tuple[str, ...], list[Chain]] = {}
    for chain in chains:
        front = chain.tokenizer, chain.stopwords, chain.stemmer, chain.representation, chain.measure
        gathered.setdefault(front, []).append(chain)
    return list(gathered.values())


def is_costly(chain: Chain, registry: Registry) -> bool:
    return any(getattr(each, "costly", False) for each in members_of(registry.create("classifier", chain.classifier)))


@dataclass(eq=False)
class Engine:
    """Labelled rows to try chains on. It keeps their tokens and stems, so later runs start from those.

    `weigh` gives a split's training rows their weights. With `ranks_only`, the step from scores to several codes is
    learned from the test rows. That flatters all chains alike, and saves each of them up to five fits.
    """

    registry: Registry
    rows: Dataset
    seed: int = 0
    target: Target | None = None
    weigh: Callable[[Dataset], Dataset] | None = None
    ranks_only: bool = False
    _memo: Memo = field(default_factory=Memo, init=False, repr=False)

    def run(self, chains: Sequence[Chain], splits: Sequence[Split]) -> list[list[Cell]]:
        """Every chain on every split, on all cores: `cells[chain][split]`."""
        cells: dict[tuple[Chain, Split], Cell] = {}

        def finished(chain: Chain, split: Split, cell: Cell) -> None:
            cells[chain, split] = cell

        jobs = [(family, split) for split in splits for family in families(chains)]
        thread_map(lambda job: self.run_family(*job, finished), jobs)
        return [[cells[chain, split] for split in splits] for chain in chains]

    def warm_up(self, chains: Sequence[Chain], split: Split) -> None:
        """Try each spec on a few rows, so that no cell's time holds imports, compilation or the loading of files."""
        tried, warm = self._memo("warmed", lambda: (set[Chain](), set[tuple[str, str]]()))
        for chain in chains:
            if chain in tried or warm.issuperset(chain) or is_costly(chain, self.registry):
                continue
            tried.add(chain)
            few = self.rows.take(subsample(split, self.rows.strata, WARM_UP_ROWS, self.seed).train)
            with without_notices():
                [[cell]] = replace(self, rows=few).run([chain], [Split(np.arange(len(few)), np.arange(len(few)))])
            warm.update(() if cell.error else chain)

    def run_family(self, family: Sequence[Chain], split: Split, finished: Finished) -> None:
        """Run one of the `families` on one split, and report each cell as it ends."""
        try:
            corpus, seconds = self._preprocess(family[0])
            attempt = partial(self._with_promise, split) if self.target else self._sharing(family[0], corpus, split)
        except (LexchainError, MemoryError) as error:
            for chain in family:
                finished(chain, split, _failed(error))
            return

        def run(chain: Chain) -> Cell:
            try:
                cell = attempt(chain)
            except (LexchainError, MemoryError) as error:
                return _failed(error)
            return Cell(
                self._as_given(cell.predicted, split.test),
                cell.fit_seconds + seconds * len(split.train) / len(corpus),
                cell.predict_seconds + seconds * len(split.test) / len(corpus),
                cell.accepted,
            )

        thread_map(lambda chain: finished(chain, split, run(chain)), family)

    def _sharing(self, first: Chain, corpus: Corpus, split: Split) -> Callable[[Chain], Cell]:
        """Compute a family's features, and return what tries one of its classifiers on them."""
        rows, test = self._training_rows(split), corpus.take(split.test)
        _, training = fitting.prepare(first, self.registry, rows, self.seed, corpus.take(split.train))
        (representation, learned), learning = _timed(training.represent)
        features, applying = _timed(lambda: calls.transform(representation, test, learned.shape[1]))

        def attempt(chain: Chain) -> Cell:
            classifier = chain.create(self.registry, "classifier", self.seed)
            if self.ranks_only and rows.labels.several:
                scores = training.with_classifier(classifier).fit_scorer().answer(test, features).scores
                return Cell(Chooser.learn(rows.targets, scores, self.rows.targets[split.test]).choose(scores).codes)
            predictor, fitted_in = _timed(lambda: training.fit(classifier))
            answers, answered_in = _timed(lambda: predictor.answer(test, features))
            return Cell(answers.given, learning + fitted_in, applying + answered_in)

        return attempt

    def _with_promise(self, split: Split, chain: Chain) -> Cell:
        """The whole of `train --max-error`, which also fits the reliability and sets a threshold."""
        rows, test = self._training_rows(split), self.rows.take(split.test)
        model, fitted_in = _timed(lambda: fitting.train(chain, self.registry, rows, self.seed, target=self.target))
        decisions, answered_in = _timed(lambda: model.decide(test.texts))
        return Cell(decisions.best, fitted_in, answered_in, decisions.accepted)

    def _training_rows(self, split: Split) -> Dataset:
        rows = self.rows.take(split.train)
        if rows.weights is not None and (given := rows.places >= 0).any():
            rows = replace(rows, weights=np.where(given, rows.weights / rows.weights[given].mean(), rows.weights))
        return self.weigh(rows) if self.weigh else rows

    def _as_given(self, answers: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """As a model answers: not at all for a blank text, and by the code book's rule where there is one."""
        answers = np.where(self._blank[rows], codesets.NONE, answers.T).T
        if rules := Rules.of(self.rows.labels):
            answers = codesets.with_rows(answers, *rules.find(self.rows.keys[rows]))
        return answers.astype(np.int32)

    @cached_property
    def _blank(self) -> np.ndarray:
        return np.array([not text for text in self.rows.texts])

    def _preprocess(self, chain: Chain) -> tuple[Corpus, float]:
        """All rows as a corpus. Tokenizers and stemmers learn nothing, and `take` hides other rows' words."""
        preprocessor, _ = self._once(
            (chain.tokenizer, chain.stemmer, chain.stopwords), lambda: Preprocessor.of(chain, self.registry, self.seed)
        )
        tokens, tokenizing = self._once(chain.tokenizer, lambda: preprocessor.tokenize(self.rows.texts))
        stems, stemming = self._once(
            (chain.tokenizer, chain.stemmer), lambda: calls.stem(preprocessor.stemmer, tokens.words)
        )
        return preprocessor.stem(tokens, stems), 0 if self.target else tokenizing + stemming

    def _once(self, key: Hashable, work: Callable[[], T]) -> tuple[T, float]:
        return self._memo(key, lambda: _timed(work))


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    start = perf_counter()
    return work(), perf_counter() - start


def _failed(error: Exception) -> Cell:
    return Cell(error="It ran out of memory." if isinstance(error, MemoryError) else str(error))
