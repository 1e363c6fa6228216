"""The errors that lexchain raises on purpose."""

import os
import traceback
from collections.abc import Iterable
from difflib import get_close_matches


class LexchainError(ValueError):
    """Something the user can mend. The message says what, where and how."""


class PluginError(LexchainError):
    """A plugin could not be loaded, failed, or broke its contract."""


class NoFeaturesError(LexchainError):
    """A step of the chain leaves nothing to learn from."""


def unknown(what: str, name: str, valid: Iterable[str]) -> LexchainError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = sorted(valid)
    spelled = {known.lower(): known for known in names}
    nearest = get_close_matches(name.lower(), spelled, n=1, cutoff=0.4)
    hint = f" Did you mean {spelled[nearest[0]]!r}?" if nearest else ""
    choices = f"Choose from: {', '.join(names)}." if names else "There are none."
    return LexchainError(f"Unknown {what}: {name!r}.{hint} {choices}")


def listed(names: Iterable[str], most: int = 5) -> str:
    """Names for a message, cut short."""
    names = list(names)
    shown = ", ".join(repr(name if len(name) <= 80 else name[:77] + "...") for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def cause(error: BaseException, file: str = "") -> str:
    """An exception in one line, with the last line of `file` that it passed through."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    place = f" ({os.path.basename(file)}, line {frames[-1].lineno})" if frames else ""
    what = f"it called sys.exit({error.code!r})" if isinstance(error, SystemExit) else error
    return f"{type(error).__name__}: {what}{place}"
