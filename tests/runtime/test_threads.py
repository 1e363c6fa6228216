import threading
import weakref

import numpy as np
import pytest

from lexchain.runtime.threads import thread_map


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setenv("LEXCHAIN_THREADS", "2")


@pytest.mark.parametrize("caller_is_free", [True, False])
def test_a_thread_that_has_finished_helps_with_the_inner_map_of_the_other(caller_is_free):
    caller, both = threading.get_ident(), threading.Barrier(2, timeout=30)

    def meet(_):
        both.wait()
        return threading.get_ident()

    def outer(_):
        return [] if (meet(None) == caller) == caller_is_free else thread_map(meet, range(2))

    assert len({thread for inner in thread_map(outer, range(2)) for thread in inner}) == 2


def test_nested_maps_keep_their_order_and_use_no_more_threads_than_cores():
    threads = set()

    def tree(path):
        threads.add(threading.get_ident())
        return path if len(path) == 5 else " ".join(thread_map(tree, [path + step for step in "012"]))

    leaves = tree("").split()
    assert leaves == sorted(set(leaves)) and len(leaves) == 3**5 and len(threads) <= 2


@pytest.mark.parametrize("failure", [ValueError, KeyboardInterrupt])
def test_a_failure_in_an_inner_map_reaches_the_caller(failure):
    def leaf(number):
        if number == 7:
            raise failure

    with pytest.raises(failure):
        thread_map(lambda tens: thread_map(leaf, range(10 * tens, 10 * tens + 10)), range(4))


def test_a_nested_thread_map_keeps_no_results_alive():
    both_busy = threading.Barrier(2)

    def results_are_freed(_):
        both_busy.wait(10)
        freed = weakref.ref(thread_map(np.zeros, [1, 2])[0])() is None
        both_busy.wait(10)
        return freed

    assert thread_map(results_are_freed, range(2)) == [True, True]
