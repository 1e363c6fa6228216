"""Data files of other packages."""

from importlib.util import find_spec
from pathlib import Path

from lexchain.plugin import LexchainError


def packaged(package: str, name: str) -> Path:
    """Found without importing the package: textblob would bring in nltk, which takes over a second."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise LexchainError(f"The package {package} is missing. Install it with: pip install {package}")
    return Path(spec.origin).parent / name
