"""Work spread over the cores. Results never depend on how many there are."""

import os
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context, ContextVar, copy_context
from functools import cache, partial
from queue import SimpleQueue
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

#: Wakes the caller of a `thread_map`, or invites it to a map inside one of its tasks.
Inbox = SimpleQueue[Callable[[], None]]
_inboxes: ContextVar[tuple[Inbox, ...]] = ContextVar("inboxes", default=())


def core_count() -> int:
    """The cores to use: LEXCHAIN_THREADS, or all that this process may run on."""
    asked = os.environ.get("LEXCHAIN_THREADS", "")
    if asked.isdecimal():
        return max(1, int(asked))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(helpers: int, process: int) -> ThreadPoolExecutor:
    # Keyed by process, because a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(helpers, thread_name_prefix="lexchain")


def thread_map(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`function` of each item, in order, on all cores. It may be nested."""
    tasks = list(items)
    if len(tasks) < 2 or (cores := core_count()) == 1:
        return [function(task) for task in tasks]
    results: dict[int, R] = {}
    errors: list[BaseException] = []
    waiting, outer, inbox = iter(range(len(tasks))), _inboxes.get(), Inbox()

    def work() -> None:
        _inboxes.set((*outer, inbox))
        try:
            for number in waiting:
                results[number] = function(tasks[number])
        except BaseException as error:
            errors.append(error)
            list(waiting)  # After a failure or Ctrl-C, the other threads take no more.
        inbox.put(lambda: None)

    # An invitation may wait long for a free thread. Through a weak reference it keeps no results alive.
    invitation = partial(_join, weakref.ref(work), copy_context())
    for _ in range(min(cores, len(tasks)) - 1):
        _pool(cores - 1, os.getpid()).submit(invitation)
    for other in outer:
        other.put(invitation)
    invitation()
    # Only tasks that have begun are waited for, so nesting cannot deadlock. Meanwhile this thread helps them.
    while len(results) < len(tasks) and not errors:
        inbox.get()()
    if errors:
        raise errors[0]
    return [results[number] for number in range(len(tasks))]


def _join(work: "weakref.ref[Callable[[], None]]", context: Context) -> None:
    if alive := work():
        context.copy().run(alive)


def ahead(items: Iterator[T]) -> Iterator[T]:
    """The items, each made while the one before it is in use, so that reading, scoring and writing overlap."""
    if core_count() == 1:
        yield from items
        return
    with ThreadPoolExecutor(1) as worker:
        coming = worker.submit(lambda: next(items, None))
        while (item := coming.result()) is not None:
            coming = worker.submit(lambda: next(items, None))
            yield item
