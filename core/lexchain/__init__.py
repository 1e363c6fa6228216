"""Text classification that says which answers to trust, with every step a plugin."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lexchain.errors import LexchainError

if TYPE_CHECKING:
    from lexchain.api.comparison import compare
    from lexchain.api.doubts import doubts
    from lexchain.api.estimator import TextClassifier, load
    from lexchain.api.project import Project
    from lexchain.api.transformer import TextFeatures

__all__ = ["LexchainError", "Project", "TextClassifier", "TextFeatures", "compare", "doubts", "load"]

# Imported on first use, so that the command line need not wait for scikit-learn.
_HOMES = {
    "Project": "api.project",
    "doubts": "api.doubts",
    "TextClassifier": "api.estimator",
    "load": "api.estimator",
    "TextFeatures": "api.transformer",
    "compare": "api.comparison",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lexchain' has no attribute {name!r}")
    return getattr(import_module(f"lexchain.{_HOMES[name]}"), name)
