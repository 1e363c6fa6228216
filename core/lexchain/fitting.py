"""From labelled texts to a model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lexchain import calls, limits, progress
from lexchain.chain import Chain
from lexchain.errors import LexchainError
from lexchain.model import Model
from lexchain.predictor import Predictor
from lexchain.preprocessing import Preprocessor
from lexchain.registry import Registry
from lexchain.threads import thread_map
from lexchain.training import Training


def number_labels(labels: Any) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each label's number among them."""
    values = labels.tolist() if isinstance(labels, np.ndarray) else labels
    try:
        classes = sorted(set(values))
    except TypeError as error:
        raise LexchainError("The labels must all be text or all be numbers, with none missing.") from error
    if any(label is None or label != label for label in classes):
        raise LexchainError("Some labels are missing. Drop those rows, or label them.")
    if len(classes) < 2:
        raise LexchainError(f"Training needs at least two classes, and the labels hold {len(classes)}.")
    if len(classes) > limits.CLASSES:
        raise LexchainError(f"There are {len(classes):,} classes, and the limit is {limits.CLASSES:,}.")
    numbers = {label: number for number, label in enumerate(classes)}
    dtype = (
        labels.dtype if isinstance(labels, np.ndarray) else object if isinstance(classes[0], str) else None
    )
    return np.array(classes, dtype), np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))


def train(chain: Chain, registry: Registry, texts: Sequence[str], labels: Any, seed: int = 0) -> Model:
    if len(texts) != len(labels):
        raise LexchainError(f"There are {len(texts):,} texts but {len(labels):,} labels.")
    classes, numbers = number_labels(labels)
    preprocessor = Preprocessor.of(chain, registry)
    with progress.task("Training", 4) as advance:
        corpus = preprocessor(texts)
        preprocessor.check_trainable(corpus)
        advance(1)
        representation, classifier, reliability = (
            chain.create(registry, slot, seed) for slot in ("representation", "classifier", "reliability")
        )
        training = Training(corpus, numbers, len(classes), representation, classifier, seed=seed)
        training.represent()
        advance(1)

        def fit(is_main: bool) -> Predictor | None:
            with calls.blaming(reliability):
                fitted = training.fit() if is_main else reliability.fit(training)
            advance(1)
            return fitted

        predictor, _ = thread_map(fit, [True, False])
    assert predictor is not None
    return Model(chain, registry, classes, preprocessor, predictor, reliability, len(texts), seed)
