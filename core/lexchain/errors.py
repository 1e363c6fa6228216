"""The errors that lexchain raises on purpose."""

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
