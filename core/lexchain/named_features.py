"""A fitted representation whose columns have names: the engine under `features` and `TextFeatures`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from lexchain import calls
from lexchain.chain import Chain
from lexchain.errors import LexchainError, NoFeaturesError, PluginError
from lexchain.features import Features
from lexchain.fitting import number_labels
from lexchain.kinds import Representation, name_of
from lexchain.model import Model
from lexchain.preprocessing import Preprocessor
from lexchain.registry import Registry


@dataclass(frozen=True, eq=False)
class NamedFeatures:
    preprocessor: Preprocessor
    representation: Representation
    width: int

    @classmethod
    def of(cls, model: Model) -> Self:
        return cls(model.preprocessor, model.predictor.representation, model.predictor.width)

    @classmethod
    def fit(
        cls, chain: Chain, registry: Registry, texts: Sequence[str], labels: Any, seed: int
    ) -> tuple[Self, Features]:
        """Also returns these texts' features, as a classifier would be trained on them. `labels` may be None."""
        if labels is not None and len(labels) != len(texts):
            raise LexchainError(f"There are {len(texts):,} texts but {len(labels):,} labels.")
        numbers: Any = None if labels is None else number_labels(labels)[1]
        preprocessor = Preprocessor.of(chain, registry)
        corpus = preprocessor(texts)
        preprocessor.check_trainable(corpus)
        representation = chain.create(registry, "representation", seed)
        try:
            # Not calls.fit_transform: columns of zeros are no use to a classifier, but are an answer here.
            with calls.blaming(representation):
                features = Features.of(representation.fit_transform(corpus, numbers))
        except PluginError as error:
            if labels is not None:
                raise
            raise PluginError(f"{error}. It was given no labels, and may need them: give it some.") from error
        if not features.shape[1]:
            raise NoFeaturesError(f"The representation {name_of(representation)!r} finds no columns. Prune less.")
        named = cls(preprocessor, representation, features.shape[1])
        return named, named._checked(features, len(texts))

    def transform(self, texts: Sequence[str]) -> Features:
        return self._checked(calls.transform(self.representation, self.preprocessor(texts)), len(texts))

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for each column. Columns without one are numbered."""
        names = calls.column_names(self.representation, self.width)
        if names is None:
            return [f"{name_of(self.representation)}:{column}" for column in range(self.width)]
        counts = Counter(names)
        return [name if counts[name] == 1 else f"{name} ({column})" for column, name in enumerate(names)]

    def _checked(self, features: Features, rows: int) -> Features:
        with calls.blaming(self.representation):
            if features.shape != (rows, self.width):
                raise ValueError(f"it returned the shape {features.shape}, not {(rows, self.width)}")
        return features
