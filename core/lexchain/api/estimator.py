"""The scikit-learn face of the engine."""

import logging
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from lexchain.api.inputs import as_book, as_dataset, as_names, as_polars, as_rows, notice_joined
from lexchain.api.shares import shares
from lexchain.data.dataset import Dataset, Headers
from lexchain.data.texts import Texts
from lexchain.errors import unknown
from lexchain.gate import wording
from lexchain.gate.target import Target
from lexchain.model.fitting import chain_defaults
from lexchain.model.model import Model
from lexchain.model.storage import load_model, save_model
from lexchain.registry.chain import SLOTS
from lexchain.registry.registry import Registry
from lexchain.registry.stopwords import names_a_file
from lexchain.tasks.columns import as_frame
from lexchain.tasks.explain.explanation import Explanation, explain
from lexchain.tasks.predict import decide_batch
from lexchain.tasks.search import plan_chain
from lexchain.tasks.train import GUESS, train_model

if TYPE_CHECKING:
    import polars as pl

log = logging.getLogger("lexchain")


class TextClassifier(ClassifierMixin, BaseEstimator):
    """A chain of plugins as a scikit-learn classifier over strings.

    `chain` is a preset or a TOML file. Each slot overrides it, with a spec or a plugin object. `stopwords` may
    also be a list of words, and `plugins` gives files or classes that specs name and no installed package offers.

    `encoder` adds a pretrained encoder. With the chain `auto`, it, `effort` and `also` steer the search.

    `codebook` is a file, a data frame or a dict of columns. `context` names other columns to learn from: `X` is
    then a data frame, whose texts are in the columns `text`. `class_weight` is `"balanced"` or a dict.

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
        encoder: str | Path | Sequence[str | Path] | None = None,
        also: Sequence[str | Path] = (),
        codebook: Any = None,
        text: str | Sequence[str] | None = None,
        context: str | Sequence[str] | None = None,
        class_weight: Any = None,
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
        self.codebook = codebook
        self.text = text
        self.context = context
        self.class_weight = class_weight
        self.max_error = max_error
        self.confidence = confidence
        self.plugins = plugins
        self.seed = seed

    def fit(
        self,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        calibration: Sequence[Any] | None = None,
        unlabelled: Any = None,
        train_only: Any = None,
    ) -> Self:
        """Train on texts and their labels. For several codes a row, `y` holds lists or sets, or is a 0/1 matrix.

        Rows with one value in `groups` stay on one side of every split. `calibration` is (texts, labels) or
        (texts, labels, groups), to back the promise. `train_only` marks rows that are no random sample, such as
        corrections of a model's answers. With a code book `X` may be None, and `unlabelled` texts teach too.
        """
        target, registry = Target.if_given(self.max_error, self.confidence), Registry.with_plugins(self.plugins)
        slots, defaults = {slot: getattr(self, slot) for slot in SLOTS}, chain_defaults(target)
        search = {"effort": self.effort, "encoder": self.encoder, "also": self.also, "seed": self.seed}
        chain = plan_chain(registry, self.chain, slots, defaults, **search)  # type: ignore[arg-type]
        headers, book = Headers(as_names(self.text), (), as_names(self.context)), as_book(self.codebook)
        if X is None:
            X, y = {name: [] for name in ("text", *headers.context)}, []
        rows = Dataset.of(as_rows(X, headers), y, groups, weights=sample_weight, train_only=train_only, book=book)
        notice_joined(rows.labels)
        model = train_model(
            chain,
            registry,
            replace(rows, headers=headers),
            self.seed,
            target=target,
            calibration=None if calibration is None else as_dataset(calibration, rows.labels, "calibration", headers),
            unlabelled=None if unlabelled is None else as_rows(unlabelled, headers),
            class_weight=self.class_weight,
        )
        self.model_ = _announced(model)
        if model.promise and model.promise.terms.threshold is None:
            from lexchain.tasks.doubts.advice import advice

            if hint := advice(model, rows):
                log.warning(hint)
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

    def predict(self, X: Any) -> Any:
        """A label for each text, or its codes, in the type and the form that `fit` was given."""
        return self._model.predict(self._rows(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        """A column for each of `classes_`. With one label a row, the rows sum to 1."""
        return self._model.probabilities(self._rows(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy, by the rules that `fit` reads labels by. With several codes, the whole set must be right."""
        rows = Dataset.of(self._rows(X), y, weights=sample_weight, like=self._model.labels)
        return float(np.average(rows.labels.right(self._model.numbers(rows.texts), rows.targets), weights=rows.weights))

    def decide(self, texts: Any, top: int = 1, *, wide: bool = False) -> Any:
        """The columns that `lexchain predict` adds, as a polars data frame. Give it the whole batch at once."""
        decisions, verdict = decide_batch(self._model, self._rows(texts), top, wide)
        if verdict.drifted:
            log.warning(f"{wording.verdict(verdict)} Every row goes to review. Use sample and certify.")
        return self._output(as_frame(self._model, decisions), getattr(texts, "index", None))

    def sample(self, texts: Any, n: int = 500, seed: int = 0, *, extend: Any = None) -> Any:
        """Random rows of a batch, with an empty `label` column for people to fill in. `row` counts from 1.

        `extend` is a sample that proved too small. The result keeps its rows and labels, and has as many again.
        """
        from lexchain.tasks import audit

        batch, earlier = (
            self._rows(texts),
            None if extend is None else audit.Sample.read(self._model, as_polars(extend)),
        )
        return self._output(audit.sample(self._model, lambda: [(batch, None)], n, seed, earlier))

    def certify(self, labelled: Any, max_error: float | str, confidence: float | str | None = None) -> Self:
        """A copy with a promise for the batch of a `sample`, given as a data frame with its labels filled in."""
        from lexchain.tasks import audit

        certified = copy(self)
        certified.max_error, certified.confidence = max_error, confidence
        target = Target.parse(max_error, confidence)
        certified.model_ = _announced(audit.certify(self._model, as_polars(labelled), target))
        return certified

    shares = shares

    def explain(self, text: str, context: Mapping[str, Any] | None = None) -> Explanation:
        """The words for and against the text's label, the runner-up and the decision."""
        return explain(self._model, text, context)

    def set_output(self, *, transform: str | None = None) -> Self:
        """With `"pandas"`, `decide` gives a pandas frame with the input's index, and `sample` gives one too."""
        if transform not in (None, "default", "polars", "pandas"):
            raise unknown("output", str(transform), ["default", "polars", "pandas"])
        if transform:
            self._sklearn_output_config = {"transform": transform}  # `clone` keeps this attribute.
        return self

    def _rows(self, X: Any) -> Texts:
        return as_rows(X, self._model.headers)

    def _output(self, frame: "pl.DataFrame", index: Any = None) -> Any:
        if getattr(self, "_sklearn_output_config", {}).get("transform") != "pandas":
            return frame
        import pandas as pd

        return pd.DataFrame(frame.to_dict(as_series=False), index if isinstance(index, pd.Index) else None)

    def save(self, path: str | Path) -> None:
        """Write the model file, which `lexchain.load` and the command line both open."""
        save_model(self._model, Path(path))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        tags.classifier_tags.multi_label = True
        return tags


def _announced(model: Model) -> Model:
    if model.promise and model.promise.terms.threshold is None:
        log.warning(wording.promise(model.promise.terms))
    elif model.guesses and not model.promise:
        log.warning(GUESS)
    return model


def load(path: str | Path, plugins: Sequence[Any] = ()) -> TextClassifier:
    """Open a model file. `plugins` gives the files or classes that it needs and that no installed package offers."""
    model = load_model(Path(path), Registry.with_plugins(plugins))
    estimator = TextClassifier(**model.chain.model_dump(), plugins=plugins, seed=model.seed)
    if names_a_file(model.chain.stopwords):
        estimator.stopwords = list(model.preprocessor.stop_words)  # Never the path that the file names.
    if model.promise:
        estimator.max_error, estimator.confidence = (model.promise.terms.max_error, model.promise.terms.confidence)
    estimator.text, estimator.context = model.headers.text or None, model.headers.context or None
    estimator.codebook, estimator.model_ = model.labels.book, model
    return estimator
