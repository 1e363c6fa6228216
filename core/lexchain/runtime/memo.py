"""Work that several threads may ask for, done once."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    def __init__(self) -> None:
        self._locks: dict[Hashable, Any] = {}
        self._done: dict[Hashable, Any] = {}

    def __call__(self, key: Hashable, work: Callable[[], T]) -> T:
        with self._locks.setdefault(key, Lock()):
            if key not in self._done:
                self._done[key] = work()
            return self._done[key]

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, ()
