"""Thread pools for work that numpy, Arrow or the engine does with the GIL released.

A pool ends with the call that started it, so the process can fork afterwards. A map that is called from
another map's worker thread runs in that thread, because the cores are already in use.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from itertools import chain, islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
SubmitFunction = Callable[[Callable[[], Any]], Future[Any]]


def read_thread_count() -> int:
    """Return NUMBA_NUM_THREADS if it is a positive integer, or else the size of the CPU affinity mask."""
    setting = os.environ.get("NUMBA_NUM_THREADS", "").strip()
    if setting.isdecimal() and int(setting) > 0:
        return int(setting)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


THREAD_COUNT = read_thread_count()
MAX_READ_AHEAD = 8  # Items that `map_parallel` holds in memory, besides the one that it yields next.

_thread_state = threading.local()


def count_available_threads() -> int:
    """Return how many threads new work may use: 1 in a map's worker thread, and THREAD_COUNT otherwise."""
    return 1 if getattr(_thread_state, "is_worker", False) else THREAD_COUNT


def _create_pool(thread_count: int) -> ThreadPoolExecutor:
    """Return a pool of up to `thread_count` threads, each of which is marked as a worker."""
    return ThreadPoolExecutor(thread_count, initializer=setattr, initargs=(_thread_state, "is_worker", True))


def map_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield `function(item)` for each of `items`, in order, computed in threads a few items ahead.

    `items` is consumed in the caller's thread, so it may query the database. `function` must not.
    """
    thread_count = min(count_available_threads(), MAX_READ_AHEAD)
    iterator = iter(items)
    first_items = list(islice(iterator, 2))
    all_items = chain(first_items, iterator)
    if len(first_items) < 2 or thread_count < 2:
        yield from map(function, all_items)
        return
    with _create_pool(thread_count) as pool:
        futures = deque[Future[Result]]()
        for item in all_items:
            futures.append(pool.submit(copy_context().run, function, item))
            if len(futures) > thread_count:
                yield futures.popleft().result()
        while futures:
            yield futures.popleft().result()


def map_unbounded(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yield `function(item)` for each of `items`, in order, with no limit on the results that wait.

    All `items` are submitted at once, so a slow one leaves no thread idle. If `function` raises, the items
    that have not started are cancelled.
    """
    thread_count = count_available_threads()
    if len(items) < 2 or thread_count < 2:
        yield from map(function, items)
        return
    with _create_pool(thread_count) as pool:
        yield from pool.map(function, items)


def map_to_list(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Return `function(item)` for each of `items`, in order, computed in threads as by `map_unbounded`."""
    return list(map_unbounded(function, list(items)))


@contextmanager
def open_background_executor() -> Iterator[SubmitFunction]:
    """Yield a function that runs a callable in another thread and returns its future.

    The callable must not use the database. Its thread is not a map's worker, so it may use all the cores.
    """
    with ThreadPoolExecutor() as pool:
        yield lambda function: pool.submit(copy_context().run, function)
