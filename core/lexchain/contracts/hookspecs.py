"""The hooks through which a package offers plugins.

Each maps names to classes, or to "module:Class" strings, which are imported only when used.
"""

from collections.abc import Mapping
from pathlib import Path

import pluggy

hookspec = pluggy.HookspecMarker("lexchain")
hookimpl = pluggy.HookimplMarker("lexchain")

Offer = Mapping[str, type | str]

HOOKS = {
    "tokenizer": "lexchain_tokenizers",
    "stemmer": "lexchain_stemmers",
    "representation": "lexchain_representations",
    "measure": "lexchain_measures",
    "classifier": "lexchain_classifiers",
    "reliability": "lexchain_reliabilities",
    "preset": "lexchain_presets",
}


@hookspec
def lexchain_tokenizers() -> Offer | None:
    """Subclasses of `Tokenizer`."""


@hookspec
def lexchain_stemmers() -> Offer | None:
    """Subclasses of `Stemmer`."""


@hookspec
def lexchain_representations() -> Offer | None:
    """Subclasses of `Representation`."""


@hookspec
def lexchain_measures() -> Offer | None:
    """Subclasses of `Measure`."""


@hookspec
def lexchain_classifiers() -> Offer | None:
    """Subclasses of `Classifier`."""


@hookspec
def lexchain_reliabilities() -> Offer | None:
    """Subclasses of `Reliability`."""


@hookspec
def lexchain_presets() -> Mapping[str, Path] | None:
    """Chain files, by the name that `--chain` takes."""
