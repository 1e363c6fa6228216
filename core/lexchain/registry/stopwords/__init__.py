"""Stop lists: the ones that ship here, a user's file, or words written out as `[the, a]`."""

import os
from collections.abc import Iterable
from pathlib import Path

from lexchain.errors import LexchainError, unknown

LISTS = ("english", "dutch")


def as_setting(stopwords: str | Path | Iterable[str]) -> str:
    try:
        return str(stopwords) if isinstance(stopwords, str | Path) else f"[{', '.join(stopwords)}]"
    except TypeError:
        raise LexchainError(f"stopwords must be a list's name, a file or a list of words, not {stopwords!r}.") from None


def names_a_file(setting: str) -> bool:
    return setting not in ("none", *LISTS) and not (setting.startswith("[") and setting.endswith("]"))


def read_stop_words(setting: str) -> list[str]:
    """The setting's words. A file is UTF-8, with white space, commas or semicolons between them."""
    if names_a_file(setting) or setting in LISTS:
        path = Path(__file__).with_name(f"{setting}.txt") if setting in LISTS else Path(setting)
        if not os.path.isfile(path):
            raise unknown("stop list or file", setting, ["none", *LISTS])
        try:
            words = path.read_text("utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise LexchainError(f"Cannot read the stop list {path}: {error}. Save it as UTF-8.") from error
    else:
        words = "" if setting == "none" else setting[1:-1]
    return words.replace(",", " ").replace(";", " ").split()
