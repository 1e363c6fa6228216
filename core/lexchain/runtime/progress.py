"""How long work says what it is doing. Nothing is shown unless a front end listens."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def task(description: str, total: int | None = None) -> Iterator[Advance]:
    """Announce some work. Call what this yields with the number of steps just done."""
    if (show := display.get()) is None:
        yield lambda steps: None
    else:
        with show(description, total) as advance:
            yield advance
