"""From labelled rows to a model."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lexchain.contracts import calls
from lexchain.contracts.kinds import Reliability, family
from lexchain.contracts.training import Training
from lexchain.data.corpus import Corpus
from lexchain.data.dataset import Dataset
from lexchain.errors import LexchainError
from lexchain.gate.target import Target
from lexchain.model.calibration import PLENTY, check_apart, from_sample, from_training, set_aside
from lexchain.model.model import Model
from lexchain.model.preprocessing import Preprocessor
from lexchain.model.record import Record, scrutinise
from lexchain.model.scrutiny import Scrutiny
from lexchain.registry.chain import Chain
from lexchain.registry.registry import Registry
from lexchain.runtime import progress
from lexchain.runtime.threads import thread_map

#: Picks a chain, given the rows that it will be trained on. It never sees a row that is set aside.
ChooseChain = Callable[[Dataset], Chain]
#: Adds rows that only teach, given the chain and the rows that it will be trained on.
Teach = Callable[[Chain, Dataset], Dataset]

CONTEXT = "0.5*context"


def chain_defaults(target: Target | None) -> dict[str, str]:
    """The `defaults` for `Chain.resolve`: a promise is worth the better confidence of `meta`."""
    return {"reliability": "meta"} if target else {}


def with_context(chain: Chain, registry: Registry, rows: Dataset) -> Chain:
    """The chain, with a representation for the rows' other columns unless it has one."""
    parts = family(registry.create("representation", chain.representation)) if rows.texts.columns else []
    if not parts or any(getattr(part, "uses_columns", False) for part in parts):
        return chain
    return chain.model_copy(update={"representation": f"{chain.representation} + {CONTEXT}"})


def prepare(
    chain: Chain, registry: Registry, rows: Dataset, seed: int = 0, corpus: Corpus | None = None
) -> tuple[Preprocessor, Training]:
    """All that fitting a chain starts from. `corpus` is what its preprocessor makes of the rows, if at hand."""
    chain, preprocessor = with_context(chain, registry, rows), Preprocessor.of(chain, registry, seed)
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
    teach: Teach | None = None,
) -> Model:
    """Fit a chain. A `target` is promised on `calibration`, on a fifth of plentiful rows, or by cross-validation."""
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**32:
        raise LexchainError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {seed!r}.")
    seed, held_out = int(seed), None
    if calibration:
        if not target:
            raise LexchainError("Calibration rows back a promise. Also give a maximum error, such as 0.05.")
        if teach:
            raise LexchainError("A model is surer of the unlabelled texts than of calibration rows. Use `certify`.")
        check_apart(rows, calibration)
    elif target and not teach and len(np.unique(rows.units[rows.sampled])) >= PLENTY:
        rows, held_out = set_aside(rows, seed)
    chain = chain if isinstance(chain, Chain) else chain(rows)
    if teach:
        # What it adds was learned from every labelled row, so none of those is new to any fold.
        rows = teach(chain, rows)
        rows = replace(rows, train_only=np.ones(len(rows), bool), uncodable=rows.uncodable.take(slice(0)))
    model, record = _fit(chain, registry, rows, seed, all_folds=bool(target) and calibration is held_out is None)
    if not target:
        return model
    promise = (
        from_sample(model, calibration, target) if calibration else from_training(model, rows, record, target, held_out)
    )
    return replace(model, promise=promise)


def _fit(chain: Chain, registry: Registry, rows: Dataset, seed: int, all_folds: bool) -> tuple[Model, Record]:
    preprocessor, training = prepare(chain, registry, rows, seed)
    training, reliability = replace(training, all_folds=all_folds), chain.create(registry, "reliability", seed)
    with progress.task("Training", len(fits := training.first_fits()) + 1) as advance:
        thread_map(lambda fit: (fit(), advance(1)), fits)
        final = next(iter(training.held_out(lambda trial: trial.training) if training.costly else ()), training)
        predictor = final.fit()
        confidence = _fit_reliability(reliability, training)
        scrutiny, record = scrutinise(Scrutiny.of(final), training, confidence)
    chain, guesses = with_context(chain, registry, rows), not len(record.rows)
    parts = preprocessor, predictor, reliability, scrutiny
    return Model(chain, registry, rows.labels, *parts, len(final.corpus), seed, rows.headers, guesses), record


def _fit_reliability(reliability: Reliability, training: Training) -> np.ndarray:
    """Returns the confidence of each held-out row."""
    confidence = np.zeros(len(training.corpus))
    with calls.blaming(reliability):
        rows, values = reliability.cross_fit(training)
        confidence[rows] = values
        if not ((confidence >= 0) & (confidence <= 1)).all():
            raise ValueError("its confidences hold NaN or a value outside 0 to 1")
    return confidence
