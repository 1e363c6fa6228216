"""Stop lists: the ones that ship here, or a user's file."""

from pathlib import Path

from lexchain.errors import LexchainError, unknown

LISTS = ("english", "dutch")


def read_stop_words(setting: str) -> list[str]:
    """The words of `none`, a list's name, or a UTF-8 file with white space or commas between its words."""
    if setting == "none":
        return []
    path = Path(__file__).with_name(f"{setting}.txt") if setting in LISTS else Path(setting)
    if not path.is_file():
        raise unknown("stop list or file", setting, ["none", *LISTS])
    try:
        return path.read_text("utf-8-sig").replace(",", " ").split()
    except (OSError, UnicodeError) as error:
        raise LexchainError(f"Cannot read the stop list {path}: {error}. Save it as UTF-8.") from error
