import os
import threading
from contextvars import ContextVar

import pytest

from hyphsite import threads
from hyphsite.threads import count_available_threads, map_parallel, map_to_list, open_background_executor

MAP_FUNCTIONS = [map_parallel, map_to_list]


@pytest.fixture(autouse=True)
def use_three_threads(monkeypatch):
    monkeypatch.setattr(threads, "THREAD_COUNT", 3)


@pytest.mark.parametrize(("setting", "expected"), [("5", 5), ("1", 1), ("", 2), ("0", 2), ("many", 2)])
def test_the_thread_count_is_the_setting_or_the_affinity(monkeypatch, setting, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: {3, 7}, raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setenv("NUMBA_NUM_THREADS", setting)
    assert threads.read_thread_count() == expected


@pytest.mark.parametrize("map_function", MAP_FUNCTIONS)
@pytest.mark.parametrize("thread_count", [1, 3])
@pytest.mark.parametrize("item_count", [0, 1, 20])
def test_results_are_in_order_and_no_thread_remains(monkeypatch, map_function, thread_count, item_count):
    monkeypatch.setattr(threads, "THREAD_COUNT", thread_count)
    results = list(map_function(lambda item: (item, threading.current_thread()), iter(range(item_count))))
    assert [item for item, _ in results] == list(range(item_count))
    assert {thread for _, thread in results if thread.is_alive()} <= {threading.current_thread()}


@pytest.mark.parametrize("outer_map", MAP_FUNCTIONS)
@pytest.mark.parametrize("inner_map", MAP_FUNCTIONS)
def test_a_nested_map_runs_in_the_calling_worker(outer_map, inner_map):
    barrier = threading.Barrier(3, timeout=30)

    def run_inner_map(item):
        barrier.wait()  # Requires three concurrent workers.
        return set(inner_map(lambda _: threading.get_ident(), range(5))) == {threading.get_ident()}

    assert list(outer_map(run_inner_map, range(3))) == [True] * 3
    assert count_available_threads() == 3


@pytest.mark.parametrize("map_function", MAP_FUNCTIONS)
def test_an_exception_reaches_the_caller(map_function):
    with pytest.raises(ZeroDivisionError):
        list(map_function(lambda item: 1 / item, [2, 1, 0]))


def test_map_parallel_reads_a_bounded_number_of_items_ahead(monkeypatch):
    monkeypatch.setattr(threads, "THREAD_COUNT", 64)
    items = iter(range(100))
    results = map_parallel(str, items)
    assert next(results) == "0"
    assert next(items) == threads.MAX_READ_AHEAD + 1
    results.close()


def test_a_background_task_has_the_callers_context_and_all_threads():
    variable = ContextVar("variable")
    variable.set("value")
    with open_background_executor() as submit:
        assert submit(lambda: (variable.get(), count_available_threads())).result() == ("value", 3)
