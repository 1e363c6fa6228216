"""The files that options name. They are read in training only."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lexchain.plugin import LexchainError


@contextmanager
def reading(name: str, what: str) -> Iterator[Path]:
    """The file's path. A failure to read it becomes one message."""
    path = Path(os.path.expanduser(name)).absolute()
    try:
        if not path.is_file():
            raise LexchainError(f"Cannot read the {what} {name}: there is no such file. Check its path.")
        yield path
    except (OSError, UnicodeError) as error:
        raise LexchainError(f"Cannot read the {what} {name}: {error}. It must be UTF-8 text.") from error
