"""The contract of each kind of plugin."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast, dataclass_transform

import numpy as np

from lexchain.corpus import Corpus
from lexchain.errors import LexchainError, unknown
from lexchain.features import Features
from lexchain.options import options_of

if TYPE_CHECKING:
    from lexchain.predictor import Answers
    from lexchain.training import Training
    from lexchain.wordnet import WordNet


@dataclass_transform(kw_only_default=True, eq_default=False)
class Plugin(ABC):
    """Typed fields are options, the docstring is help, and attributes that end in `_` are saved."""

    kind: ClassVar[str]
    #: Raise this when the meaning of the saved state changes, so that an old model is never misread.
    state_version: ClassVar[int] = 1
    #: The run's seed, for a plugin that draws random numbers.
    seed = 0
    # The name and the package under which the registry knows it, for messages.
    _registered = ("", "")

    def __init__(self, **options: Any) -> None:
        declared, owner = options_of(type(self)), snake_case(type(self).__name__)
        for name in options:
            if name not in declared:
                raise unknown(f"option of {owner}", name, declared)
        for name, option in declared.items():
            if name in options:
                setattr(self, name, option.validate(options[name], owner))
            elif option.required:
                raise LexchainError(f"{owner} needs the option {name}, as in {owner}({name}=...).")
            else:
                setattr(self, name, deepcopy(option.default))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in option_values(self).items())})"

    def fresh(self) -> Self:
        """An unfitted copy with the same options."""
        twin = object.__new__(type(self))
        state = state_of(self)
        vars(twin).update(deepcopy({name: value for name, value in vars(self).items() if name not in state}))
        return twin


class Tokenizer(Plugin):
    kind = "tokenizer"

    @abstractmethod
    def tokenize(self, texts: Sequence[str]) -> Iterable[Sequence[str]]:
        """Each text's tokens."""


class Stemmer(Plugin):
    kind = "stemmer"

    @abstractmethod
    def stem(self, words: Sequence[str]) -> Iterable[str]:
        """A stem for each of the distinct words."""


class Measure(Plugin):
    kind = "measure"

    @abstractmethod
    def similarity(self, wordnet: "WordNet", a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """How alike each sense in `a` is to the one beside it in `b`, from 0 to 1."""


class Representation(Plugin):
    kind = "representation"
    #: Set this to be handed the chain's measure, as `self.measure`.
    uses_measure: ClassVar[bool] = False
    measure = cast(Measure, None)

    def fit(self, corpus: Corpus, labels: np.ndarray) -> None:
        """Learn from the training texts and their classes, which are numbered from 0."""

    @abstractmethod
    def transform(self, corpus: Corpus) -> Any:
        """A dense or sparse matrix with a row for each text, or `Features`."""

    def fit_transform(self, corpus: Corpus, labels: np.ndarray) -> Any:
        """The training rows' features. Override it to cross-fit, or to save work."""
        self.fit(corpus, labels)
        return self.transform(corpus)

    def column_names(self) -> Sequence[str] | None:
        """A name for each column, if they have names."""
        return None


class Classifier(Plugin):
    kind = "classifier"

    @abstractmethod
    def fit(self, features: Features, labels: np.ndarray) -> None:
        """Learn. The classes are numbered from 0, there are at least two, and each occurs."""

    @abstractmethod
    def scores(self, features: Features) -> np.ndarray:
        """Rows x classes. The highest score in a row is the answer."""


class Reliability(Plugin):
    kind = "reliability"

    @abstractmethod
    def fit(self, training: "Training") -> None:
        """Learn from `training.held_out(...)`: the chain's answers to rows that it has not seen."""

    @abstractmethod
    def confidence(self, answers: "Answers") -> np.ndarray:
        """The chance that each answer is right."""


KINDS: dict[str, type[Plugin]] = {
    base.kind: base for base in (Tokenizer, Stemmer, Representation, Measure, Classifier, Reliability)
}


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def name_of(plugin: Plugin) -> str:
    return plugin._registered[0] or snake_case(type(plugin).__name__)


def option_values(plugin: Plugin) -> dict[str, Any]:
    return {name: getattr(plugin, name) for name in options_of(type(plugin))}


def state_of(plugin: Plugin) -> dict[str, Any]:
    return {name: value for name, value in vars(plugin).items() if is_state(name)}


def is_state(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def family(plugin: Plugin) -> list[Plugin]:
    """The plugin and those nested in its options, at any depth."""
    members = [plugin]
    for value in option_values(plugin).values():
        for item in value if isinstance(value, list | tuple) else [value]:
            if isinstance(item, Plugin):
                members += family(item)
    return members


def needs_measure(plugin: Plugin) -> bool:
    return any(getattr(member, "uses_measure", False) for member in family(plugin))
