"""Work spread over the cores. Results never depend on how many there are."""

import os
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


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
    waiting = iter(range(len(tasks)))

    def work() -> None:
        try:
            for number in waiting:
                results[number] = function(tasks[number])
        finally:
            list(waiting)  # After a failure or Ctrl-C, the other threads take no more.

    pool = _pool(cores - 1, os.getpid())
    # A cancelled helper waits in the busy pool's queue. Through a weak reference it keeps no results alive.
    helpers: list[Future[None]] = [
        pool.submit(copy_context().run, weakref.proxy(work)) for _ in range(min(cores, len(tasks)) - 1)
    ]
    try:
        work()
    finally:
        # The caller works too and never waits for a helper that has not begun, so nesting cannot deadlock.
        started = [helper for helper in helpers if not helper.cancel()]
    for helper in started:
        helper.result()
    return [results[number] for number in range(len(tasks))]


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
