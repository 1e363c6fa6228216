"""From labelled rows to a model."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lexchain.contracts import calls
from lexchain.contracts.training import Training
from lexchain.data.corpus import Corpus
from lexchain.data.dataset import Dataset
from lexchain.data.splits import hold_out, one_per_group
from lexchain.errors import LexchainError
from lexchain.gate.familiarity import Familiarity
from lexchain.gate.target import Target
from lexchain.model.calibration import HELD_OUT_SHARE, MOST_ROWS, calibrate, check_apart
from lexchain.model.model import Model
from lexchain.model.preprocessing import Preprocessor
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.runtime import progress
from lexchain.runtime.threads import thread_map

#: Picks a chain, given the rows that it will be trained on. It never sees a calibration row.
ChooseChain = Callable[[Dataset], Chain]


def chain_defaults(target: Target | None) -> dict[str, str]:
    """The `defaults` for `Chain.resolve`: a promise is worth the better confidence of `meta`."""
    return {"reliability": "meta"} if target else {}


def prepare(
    chain: Chain, registry: Registry, rows: Dataset, seed: int = 0, corpus: Corpus | None = None
) -> tuple[Preprocessor, Training]:
    """All that fitting a chain starts from. `corpus` is what its preprocessor makes of the rows, if at hand."""
    preprocessor = Preprocessor.of(chain, registry, seed)
    corpus = preprocessor(rows.texts) if corpus is None else corpus
    preprocessor.check_trainable(corpus)
    representation, classifier = (chain.create(registry, slot, seed) for slot in ("representation", "classifier"))
    return preprocessor, Training(rows, corpus, representation, classifier, seed)


def train(
    chain: Chain | ChooseChain,
    registry: Registry,
    rows: Dataset,
    seed: int = 0,
    *,
    target: Target | None = None,
    calibration: Dataset | None = None,
) -> Model:
    """Fit a chain. With a `target`, make a promise on `calibration`, or on a fifth that is held out first."""
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**32:
        raise LexchainError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {seed!r}.")
    seed = int(seed)
    if calibration and not target:
        raise LexchainError("Calibration rows back a promise. Also give a maximum error, such as 0.05.")
    if not target:
        return _fit(chain, registry, rows, seed)
    if calibration:
        check_apart(rows, calibration)
        held_out = calibration.take(one_per_group(calibration.units, seed))
    else:
        split = hold_out(rows.units, HELD_OUT_SHARE, MOST_ROWS, seed)
        rows, held_out = rows.take(split.train), rows.take(split.test)
    model = _fit(chain, registry, rows, seed)
    return replace(model, promise=calibrate(model, held_out, target, "file" if calibration else "held_out"))


def _fit(chain: Chain | ChooseChain, registry: Registry, rows: Dataset, seed: int) -> Model:
    chain = chain if isinstance(chain, Chain) else chain(rows)
    with progress.task("Training", 5) as advance:
        preprocessor, training = prepare(chain, registry, rows, seed)
        reliability = chain.create(registry, "reliability", seed)
        advance(1)
        training.represent()
        advance(1)

        def fit_reliability() -> None:
            with calls.blaming(reliability):
                reliability.fit(training)

        def run(job: Callable[[], Any]) -> Any:
            fitted = job()
            advance(1)
            return fitted

        learn_words = partial(Familiarity.learn, training.corpus, training.labels, training.class_count)
        jobs: list[Callable[[], Any]] = [training.fit, fit_reliability, learn_words]
        predictor, _, familiarity = thread_map(run, jobs)
    return Model(chain, registry, rows.labels, preprocessor, predictor, reliability, len(rows), seed, familiarity)
