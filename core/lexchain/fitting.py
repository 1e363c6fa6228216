"""From labelled texts to a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lexchain import calls, limits, progress
from lexchain.chain import Chain
from lexchain.corpus import Corpus
from lexchain.errors import LexchainError
from lexchain.gate.calibration import Calibration, check_apart, hold_out, number_groups, one_per_group
from lexchain.gate.familiarity import Familiarity
from lexchain.gate.promise import Basis, Promise
from lexchain.gate.target import Target
from lexchain.model import Model, Texts
from lexchain.preprocessing import Preprocessor
from lexchain.registry import Registry
from lexchain.threads import thread_map
from lexchain.training import Training


@dataclass(frozen=True, eq=False)
class Rows:
    """Labelled texts. `labels` are places in `classes`, and `groups` are numbers too."""

    texts: Texts
    labels: np.ndarray
    classes: np.ndarray
    groups: np.ndarray | None = None

    @property
    def written(self) -> Sequence[str]:
        return self.texts.texts if isinstance(self.texts, Corpus) else self.texts

    @property
    def units(self) -> np.ndarray:
        """What is drawn at random: groups, or else single rows."""
        return np.arange(len(self.labels)) if self.groups is None else self.groups

    def take(self, rows: np.ndarray) -> "Rows":
        all_texts = self.texts
        texts = all_texts.take(rows) if isinstance(all_texts, Corpus) else [all_texts[r] for r in rows.tolist()]
        return Rows(texts, self.labels[rows], self.classes, None if self.groups is None else self.groups[rows])


#: Picks a chain, given the rows that it will be trained on. It never sees a calibration row.
ChooseChain = Callable[[Rows], Chain]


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
    dtype = labels.dtype if isinstance(labels, np.ndarray) else object if isinstance(classes[0], str) else None
    return np.array(classes, dtype), np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))


def chain_defaults(target: Target | None) -> dict[str, str]:
    """The `defaults` for `Chain.resolve`: a promise is worth the better confidence of `meta`."""
    return {"reliability": "meta"} if target else {}


def train(
    chain: Chain | ChooseChain,
    registry: Registry,
    texts: Texts,
    labels: Any,
    seed: int = 0,
    *,
    target: Target | None = None,
    groups: Sequence[Any] | None = None,
    calibration: Calibration | None = None,
) -> Model:
    """Fit a chain. With a `target`, make a promise on `calibration`, or on a fifth that is held out first."""
    for name, column in (("labels", labels), ("groups", groups)):
        if column is not None and len(texts) != len(column):
            raise LexchainError(f"There are {len(texts):,} texts but {len(column):,} {name}.")
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**32:
        raise LexchainError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {seed!r}.")
    seed = int(seed)
    if calibration and not target:
        raise LexchainError("Calibration rows back a promise. Also give a maximum error, such as 0.05.")
    classes, numbers = number_labels(labels)
    rows = Rows(texts, numbers, classes, None if groups is None else number_groups(groups))
    if not target:
        return _fit(chain, registry, rows, seed)
    if calibration:
        check_apart(rows.written, groups, calibration)
        held_out = _given_rows(calibration, classes)
        held_out = held_out.take(one_per_group(held_out.units, seed))
    else:
        rows, held_out = map(rows.take, hold_out(rows.units, seed))
    model = _fit(chain, registry, rows, seed)
    scored = model.score(held_out.texts, for_gate=True)
    wrong = scored["classes"][:, 0] != held_out.labels
    basis: Basis = "file" if calibration else "held_out"
    return replace(model, promise=Promise.calibrate(scored, wrong, target, basis, grouped=groups is not None))


def _given_rows(calibration: Calibration, classes: np.ndarray) -> Rows:
    """A label that the model cannot give is numbered -1, so that it counts as an error."""
    numbers = {label: number for number, label in enumerate(classes.tolist())}
    labels = np.array([numbers.get(label, -1) for label in calibration.labels])
    if (labels < 0).all():
        raise LexchainError("None of the calibration labels is a class of the training data. Check the column.")
    groups = None if calibration.groups is None else number_groups(calibration.groups)
    return Rows(calibration.texts, labels, classes, groups)


def _fit(chain: Chain | ChooseChain, registry: Registry, rows: Rows, seed: int) -> Model:
    if not isinstance(chain, Chain):
        rows = replace(rows, texts=rows.written)
        chain = chain(rows)
    preprocessor = Preprocessor.of(chain, registry)
    with progress.task("Training", 5) as advance:
        corpus = rows.texts if isinstance(rows.texts, Corpus) else preprocessor(rows.texts)
        preprocessor.check_trainable(corpus)
        advance(1)
        representation, classifier, reliability = (
            chain.create(registry, slot, seed) for slot in ("representation", "classifier", "reliability")
        )
        training = Training(corpus, rows.labels, len(rows.classes), representation, classifier, rows.groups, seed)
        training.represent()
        advance(1)

        def fit_reliability() -> None:
            with calls.blaming(reliability):
                reliability.fit(training)

        def run(job: Callable[[], Any]) -> Any:
            fitted = job()
            advance(1)
            return fitted

        learn_words = partial(Familiarity.learn, corpus, rows.labels, len(rows.classes))
        jobs: list[Callable[[], Any]] = [training.fit, fit_reliability, learn_words]
        predictor, _, familiarity = thread_map(run, jobs)
    return Model(chain, registry, rows.classes, preprocessor, predictor, reliability, len(corpus), seed, familiarity)
