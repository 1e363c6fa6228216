"""The scikit-learn face of the engine."""

import logging
from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from lexchain.api.inputs import as_dataset
from lexchain.data.dataset import Dataset
from lexchain.data.texts import as_texts
from lexchain.errors import LexchainError
from lexchain.gate import wording
from lexchain.gate.target import Target
from lexchain.model.fitting import chain_defaults, train
from lexchain.model.model import Model
from lexchain.model.storage import load_model, save_model
from lexchain.registry.chain import SLOTS
from lexchain.registry.registry import Registry
from lexchain.registry.stopwords import names_a_file
from lexchain.tasks.explain.explanation import Explanation, explain
from lexchain.tasks.predict import as_frame, decide_batch
from lexchain.tasks.search import plan_chain

if TYPE_CHECKING:
    import polars as pl

log = logging.getLogger("lexchain")


class TextClassifier(ClassifierMixin, BaseEstimator):
    """A chain of plugins as a scikit-learn classifier over strings.

    `chain` is a preset or a TOML file. Each slot overrides it, with a spec or a plugin object. `stopwords` may
    also be a list of words, and `plugins` gives files or classes that specs name and no installed package offers.

    With the chain `auto`, `effort`, `encoder` and `also` steer the search, as the flags of `train` do.

    With `max_error`, such as 0.05, `fit` promises that at most this share of the rows that `decide` accepts is
    wrong, with the given `confidence` (95% by default), for rows drawn like its calibration rows.
    """

    def __init__(
        self,
        chain: str | Path | None = None,
        *,
        tokenizer: Any = None,
        stopwords: str | Path | Sequence[str] | None = None,
        stemmer: Any = None,
        representation: Any = None,
        measure: Any = None,
        classifier: Any = None,
        reliability: Any = None,
        effort: str | None = None,
        encoder: str | Path | None = None,
        also: Sequence[str | Path] = (),
        max_error: float | str | None = None,
        confidence: float | str | None = None,
        plugins: Sequence[Any] = (),
        seed: int = 0,
    ) -> None:
        self.chain = chain
        self.tokenizer = tokenizer
        self.stopwords = stopwords
        self.stemmer = stemmer
        self.representation = representation
        self.measure = measure
        self.classifier = classifier
        self.reliability = reliability
        self.effort = effort
        self.encoder = encoder
        self.also = also
        self.max_error = max_error
        self.confidence = confidence
        self.plugins = plugins
        self.seed = seed

    def fit(self, X: Any, y: Any, *, groups: Any = None, calibration: Sequence[Any] | None = None) -> Self:
        """Train on texts and their labels. Rows with one value in `groups` stay on one side of every split.

        `calibration` is (texts, labels) or (texts, labels, groups), to use in place of a held-out fifth.
        """
        target, registry = (Target.if_given(self.max_error, self.confidence), Registry.with_plugins(self.plugins))
        slots = {slot: getattr(self, slot) for slot in SLOTS}
        rows = Dataset.of(X, y, groups)
        model = train(
            plan_chain(
                registry,
                self.chain,
                slots,
                chain_defaults(target),
                effort=self.effort,
                encoder=self.encoder,
                also=self.also,
                seed=self.seed,
            ),
            registry,
            rows,
            self.seed,
            target=target,
            calibration=None if calibration is None else as_dataset(calibration, rows.labels, "calibration"),
        )
        self.model_ = _announced(model)
        return self

    @property
    def _model(self) -> Model:
        if not hasattr(self, "model_"):
            raise NotFittedError("This TextClassifier is not fitted yet. Call fit, or use lexchain.load.")
        return self.model_

    @property
    def classes_(self) -> np.ndarray:
        """The classes, sorted."""
        return self._model.labels.classes

    @property
    def promise_(self) -> dict[str, Any] | None:
        """The promise's terms, as `lexchain info --json` gives them, and its `statement` in words."""
        promise = self._model.promise
        return promise.terms.model_dump() | {"statement": wording.promise(promise.terms)} if promise else None

    def predict(self, X: Any) -> np.ndarray:
        """A label for each text, of the type that `fit` was given."""
        return self._model.predict(as_texts(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows that sum to 1, with columns in the order of `classes_`."""
        return self._model.probabilities(as_texts(X))

    def decide(self, texts: Any, top: int = 1) -> "pl.DataFrame":
        """The columns that `lexchain predict` adds, as a polars data frame. Give it the whole batch at once."""
        decisions, verdict = decide_batch(self._model, as_texts(texts), top)
        if verdict.drifted:
            log.warning(f"{wording.verdict(verdict)} Every row goes to review. Use sample and certify.")
        elif verdict.drift == "unchecked" and self._model.promise and self._model.promise.terms.threshold is not None:
            log.warning(wording.verdict(verdict))
        return as_frame(self._model, decisions)

    def sample(self, texts: Any, n: int = 500, seed: int = 0) -> "pl.DataFrame":
        """Random rows of a batch, with an empty `label` column for people to fill in. `row` counts from 1."""
        from lexchain.tasks import audit

        batch = as_texts(texts)
        return audit.sample(self._model, lambda: [batch], n, seed)

    def certify(self, labelled: Any, max_error: float | str, confidence: float | str | None = None) -> Self:
        """A copy with a promise for the batch of a `sample`, given as a data frame with its labels filled in."""
        import polars as pl

        from lexchain.tasks import audit

        if not isinstance(labelled, pl.DataFrame):
            if not hasattr(labelled, "keys"):
                raise LexchainError("Give the table from `sample` as a data frame, with its labels filled in.")
            labelled = pl.DataFrame([_as_column(str(name), labelled[name]) for name in labelled])
        certified = copy(self)
        certified.max_error, certified.confidence = max_error, confidence
        certified.model_ = _announced(audit.certify(self._model, labelled, Target.parse(max_error, confidence)))
        return certified

    def explain(self, text: str) -> Explanation:
        """The words for and against the text's label, the runner-up and the decision."""
        return explain(self._model, text)

    def save(self, path: str | Path) -> None:
        """Write the model file, which `lexchain.load` and the command line both open."""
        save_model(self._model, Path(path))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        return tags


def _announced(model: Model) -> Model:
    if model.promise and model.promise.terms.threshold is None:
        log.warning(wording.promise(model.promise.terms))
    return model


def _as_column(name: str, values: Any) -> "pl.Series":
    import polars as pl

    cells = values.to_numpy(object, na_value=None) if hasattr(values, "iloc") else values
    return pl.Series(name, list(cells), strict=False)


def load(path: str | Path, plugins: Sequence[Any] = ()) -> TextClassifier:
    """Open a model file. `plugins` gives the files or classes that it needs and that no installed package offers."""
    model = load_model(Path(path), Registry.with_plugins(plugins))
    estimator = TextClassifier(**model.chain.model_dump(), plugins=plugins, seed=model.seed)
    if names_a_file(model.chain.stopwords):
        estimator.stopwords = list(model.preprocessor.stop_words)  # Never the path that the file names.
    if model.promise:
        estimator.max_error, estimator.confidence = (model.promise.terms.max_error, model.promise.terms.confidence)
    estimator.model_ = model
    return estimator
