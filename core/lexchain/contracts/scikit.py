"""scikit-learn's estimators in a chain, by name or as objects."""

from contextlib import suppress
from functools import cache
from inspect import signature
from typing import Any

import numpy as np

from lexchain.contracts.copying import contents
from lexchain.contracts.kinds import Representation
from lexchain.contracts.options import is_estimator
from lexchain.contracts.spec import Spec, literal, parse
from lexchain.data.corpus import Corpus
from lexchain.errors import LexchainError, unknown

#: The role of the estimators that each slot takes. Most text vectorizers do not call themselves transformers.
ROLES = {"representation": None, "classifier": "classifier"}


class Vectorizer(Representation):
    """Any scikit-learn text transformer, as in sklearn(HashingVectorizer(n_features=4096)).

    It reads the raw texts, so the chain's tokenizer, stop words and stemmer do not apply.

    estimator: its class and parameters.
    """

    estimator: Spec

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        if not hasattr(build_estimator(self.estimator), "transform"):
            raise LexchainError(f"{self.estimator} cannot be a representation: it has no transform method.")

    def fit(self, corpus: Corpus, labels: np.ndarray) -> None:
        self.fit_transform(corpus, labels)

    def fit_transform(self, corpus: Corpus, labels: np.ndarray) -> Any:
        self.estimator_ = build_estimator(self.estimator, seed=self.seed)
        matrix = self.estimator_.fit_transform(list(corpus.texts), labels)
        self.width_ = np.shape(matrix)[1]
        return matrix

    def transform(self, corpus: Corpus) -> Any:
        if not len(corpus):
            return np.empty((0, self.width_))
        return self.estimator_.transform(list(corpus.texts))

    def column_names(self) -> list[str] | None:
        with suppress(AttributeError):  # A pipeline has the method even if one of its steps does not.
            return list(self.estimator_.get_feature_names_out())
        return None


def describe(estimator: Any, role: str | None) -> Any:
    """The spec that builds the same estimator or, if there is none, the estimator itself."""

    def spell(value: Any) -> Any:
        if not is_estimator(value):
            return value
        defaults = signature(type(value)).parameters
        changed = {
            name: spell(given)
            for name, given in value.get_params(deep=False).items()
            if name not in defaults or repr(given) != repr(defaults[name].default)
        }
        return Spec(type(value).__name__, (), changed)

    wanted = contents(build_estimator(estimator, role), id)
    with suppress(LexchainError):
        if contents(build_estimator(spec := parse(str(spell(estimator))), role), id) == wanted:
            return spec
    return estimator


@cache
def estimator_classes(role: str | None = None) -> dict[str, type]:
    from sklearn.utils import all_estimators

    return dict(all_estimators(role))


def build_estimator(spec: Any, role: str | None = None, seed: int = 0) -> Any:
    """The unfitted estimator for a spec such as `SVC(C=2)`. An estimator object is cloned.

    `role` is `classifier`, `transformer` or None. An unset `random_state` takes the seed.
    """
    from sklearn.base import clone, is_classifier

    estimator = _from_spec(spec, role) if isinstance(spec, Spec) else clone(spec)
    if role == "classifier" and not is_classifier(estimator):
        raise LexchainError(f"{type(estimator).__name__} is not a scikit-learn classifier.")
    unset = [k for k, v in estimator.get_params().items() if k.split("__")[-1] == "random_state" and v is None]
    return estimator.set_params(**dict.fromkeys(unset, seed))


def _from_spec(spec: Spec, role: str | None = None) -> Any:
    classes = estimator_classes(role)
    if spec.name not in classes:
        raise unknown(f"scikit-learn {role or 'estimator'}", spec.name, classes)
    if spec.arguments:
        raise LexchainError(f"Name each parameter in {spec}, as in {spec.name}(name=value).")

    def read(value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(read, value))
        if not isinstance(value, Spec):
            return value
        is_word = value.is_bare and value.name not in estimator_classes()
        return literal(value.name) if is_word else _from_spec(value)

    parameters = {name: read(value) for name, value in spec.options.items()}
    valid = classes[spec.name]._get_param_names()  # type: ignore[attr-defined]
    for name in parameters.keys() - valid:
        raise unknown(f"parameter of {spec.name}", name, valid)
    for name, allowed in getattr(classes[spec.name], "_parameter_constraints", {}).items():
        if isinstance(parameters.get(name), tuple) and any(rule is list for rule in allowed):
            parameters[name] = list(parameters[name])
    try:
        estimator = classes[spec.name](**parameters)
        estimator._validate_params()
    except (TypeError, ValueError) as error:
        raise LexchainError(f"Cannot make {spec}: {error}") from error
    return estimator
