"""When two cells say the same."""

import re
import unicodedata
from typing import Any

from lexchain.data.texts import clean, is_missing

# Turkish capitals do not tell i from ı to a program that knows no language, and Greek ones drop their accents.
_LOST_IN_CAPITALS = re.compile("(?<=i)\u0307|(?<=[α-ω])[\u0300-\u036f]+")


def spell(value: Any) -> str:
    """A label or a group as a table shows it: 110.0 is `110`, and a missing one is empty."""
    if isinstance(value, str):
        return clean([value])[0]
    if is_missing(value):
        return ""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def fold(name: str) -> str:
    """The form in which two spellings of a column, sheet or label are equal."""
    letters = unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).casefold()).replace("ı", "i")
    return " ".join(unicodedata.normalize("NFC", _LOST_IN_CAPITALS.sub("", letters)).split())
