"""The contract of each kind of plugin."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from copy import deepcopy
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast, dataclass_transform

import numpy as np

from lexchain.contracts.copying import contents, copied
from lexchain.contracts.options import fields_of, option_values, options_of, parameters_of
from lexchain.contracts.spec import Sum
from lexchain.data.corpus import Corpus
from lexchain.data.features import Features
from lexchain.errors import LexchainError, PluginError, unknown

if TYPE_CHECKING:
    from lexchain.contracts.predictor import Answers
    from lexchain.contracts.training import Training, Trial
    from lexchain.wordnet import WordNet


@dataclass_transform(kw_only_default=True, eq_default=False)
class Plugin(ABC):
    """Typed fields are options, the docstring is help, and attributes that end in `_` are saved."""

    kind: ClassVar[str]
    #: Raise this when the meaning of the saved state changes, and define `migrate` to keep old models.
    state_version: ClassVar[int] = 1
    #: Modules of other libraries whose releases may change its answers. Its own imports are found without this.
    relies_on: ClassVar[Sequence[str]] = ()
    #: The run's seed, for a plugin that draws random numbers.
    seed = 0
    # The name and the package or file under which the registry knows it, for messages.
    _registered = ("", "")
    # The name of the object that it is a copy of, if no spec can describe it.
    _kept_as = ""

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        plugin = super().__new__(cls)
        if named := parameters_of(cls)[0]:
            vars(plugin)["_arguments"] = dict(zip(named, arguments, strict=False)) | options
        return plugin

    def __init__(self, **options: Any) -> None:
        declared, owner = fields_of(type(self)), snake_case(type(self).__name__)
        for name in options:
            if name not in declared:
                raise unknown(f"option of {owner}", name, declared)
        for name, option in declared.items():
            if name in options:
                setattr(self, name, option.validate(options[name], owner))
            elif name not in vars(self) and not option.required:
                setattr(self, name, deepcopy(getattr(type(self), name)))
            elif name not in vars(self) and parameters_of(type(self)) == ({}, True):
                raise option.missing(owner)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in option_values(self).items())})"

    @classmethod
    def unchecked(cls, **options: Any) -> Self:
        """A plugin to serve as an option's default. Those are made on import, which must not wait for pydantic."""
        plugin = cls()
        vars(plugin).update(options)
        return plugin

    @classmethod
    def migrate(cls, version: int, options: dict[str, Any], state: dict[str, Any]) -> None:
        """Change, in place, what an older `state_version` saved into what the next one would have."""
        raise NotImplementedError

    def fresh(self) -> Self:
        """An unfitted copy with the same options."""
        twin = copied(self, leave_out=is_state)
        if type(self).__init__ is not Plugin.__init__ and any(map(is_state, vars(self))):
            # Its constructor may have set some state, such as an empty table for `fit` to fill.
            vars(twin).update(vars(type(self)(**option_values(twin))) | vars(twin))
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
    #: Clear this if it never reads `corpus.stems`, so that `compare` runs it once for all stemmers.
    uses_stems: ClassVar[bool] = True
    #: Set this if it reads `corpus.columns`. If no part of a chain does, the built-in `context` is added.
    uses_columns: ClassVar[bool] = False
    measure = cast(Measure, None)

    def fit(self, corpus: Corpus, labels: np.ndarray) -> None:
        """Learn from the training texts and their classes, numbered from 0. `features` may have none: None."""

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

    def notes(self, corpus: Corpus) -> list[str]:
        """What it saw in a corpus of one text, in a few lines for `explain`."""
        return []

    def __add__(self, other: Any) -> Sum:
        """`Endings() + "wvtf"`: the `+` of a spec, for objects."""
        return Sum(((1.0, cast(Any, self)), (1.0, other)))

    def __radd__(self, other: Any) -> Sum:
        return Sum(((1.0, other), (1.0, cast(Any, self))))


class Classifier(Plugin):
    kind = "classifier"
    #: Clear this if it cannot learn from negative values, so that `ensemble` shows it none.
    takes_negatives: ClassVar[bool] = True
    #: Set this if `fit` takes the keyword `weights`, one for each row.
    takes_weights: ClassVar[bool] = False
    #: Set this if `fit` takes a rows x codes matrix as `labels`. Otherwise each code gets a copy of its own.
    takes_several: ClassVar[bool] = False
    #: Set this to be fitted once, without a fifth to a tenth of the rows, which then give the confidence.
    costly: ClassVar[bool] = False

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

    def cross_fit(self, training: "Training") -> tuple[np.ndarray, np.ndarray]:
        """Fit, and return the held-out rows of the `ready` folds, each with a confidence that did not learn from it.

        This fits a copy for each fold. Override it to save that work.
        """

        def unseen(trial: "Trial") -> tuple[np.ndarray, np.ndarray]:
            twin = self.fresh()
            twin.fit(trial.training)
            return trial.rows, twin.confidence(trial.answers)

        found = [(np.empty(0, int), np.empty(0)), *training.held_out(unseen, runs=training.ready)]
        self.fit(training)
        rows, confidence = map(np.concatenate, zip(*found, strict=True))
        return rows, confidence


KINDS: dict[str, type[Plugin]] = {
    base.kind: base for base in (Tokenizer, Stemmer, Representation, Measure, Classifier, Reliability)
}


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def name_of(plugin: Plugin) -> str:
    return plugin._registered[0] or snake_case(type(plugin).__name__)


def state_of(plugin: Plugin) -> dict[str, Any]:
    """What a model file keeps beside the options. It is an error if the two would not restore the plugin."""
    if lost := _unsaved(plugin):
        raise PluginError(
            f"The {plugin.kind} {name_of(plugin)!r} cannot be saved: {lost[0]} would be lost. If it is learned, "
            f"call it {lost[0]}_. If it is a setting, make it a typed field. If it is a cache, call it _{lost[0]}."
        )
    return {name: value for name, value in vars(plugin).items() if is_state(name)}


def _unsaved(plugin: Plugin) -> list[str]:
    """The public attributes that a plugin made from the same options would lack, or hold another value in."""
    plugin_class, options = type(plugin), option_values(plugin)
    others = {
        name: value
        for name, value in vars(plugin).items()
        if name == name.strip("_") and name not in ("seed", "measure")
        if not (name in options and options[name] is value)
        if not isinstance(getattr(plugin_class, name, None), cached_property)
    }
    try:
        remade = plugin_class(**options) if others or plugin_class.__init__ is not Plugin.__init__ else plugin
    except TypeError as error:
        raise LexchainError(
            f"The {plugin.kind} {name_of(plugin)!r} cannot be saved: its options do not make it again ({error}). "
            "Give it typed fields in place of its own __init__."
        ) from error
    return [
        name
        for name, value in others.items()
        if not hasattr(remade, name) or contents(value, type) != contents(getattr(remade, name), type)
    ]


def is_state(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def family(plugin: Plugin) -> list[Plugin]:
    """The plugin and those that it holds, at any depth."""
    members = [plugin]
    for name, value in vars(plugin).items():
        if is_state(name) or name == "measure" and name not in options_of(type(plugin)):
            continue
        for item in value if isinstance(value, list | tuple) else [value]:
            if isinstance(item, Plugin) and item is not plugin:
                members += family(item)
    return members


def needs_measure(plugin: Plugin) -> bool:
    return any(getattr(member, "uses_measure", False) for member in family(plugin))
