from collections.abc import Iterable
from itertools import repeat
from unicodedata import normalize


def fold(texts: Iterable[str]) -> list[str]:
    """The texts in one letter case and one Unicode form."""
    return list(map(str.casefold, map(normalize, repeat("NFKC"), texts)))  # type: ignore[arg-type]
