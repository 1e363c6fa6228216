"""Keeping notices from the user while work that they did not ask for is done."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_silenced = ContextVar("silenced", default=False)


@contextmanager
def without_notices() -> Iterator[None]:
    logging.getLogger("lexchain").addFilter(_is_wanted)
    token = _silenced.set(True)
    try:
        yield
    finally:
        _silenced.reset(token)


def _is_wanted(record: logging.LogRecord) -> bool:
    return not _silenced.get()
