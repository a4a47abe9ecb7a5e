import multiprocessing
import threading
import time

import pytest

from nbsym.kernels.threads import core_count, on_threads


def test_outcomes_keep_their_order_whichever_ends_first():
    def slower_for_earlier(task):
        time.sleep(0.001 * (8 - task))
        return task**2

    assert list(on_threads(slower_for_earlier, range(8), 3)) == [task**2 for task in range(8)]


def test_the_earliest_error_is_raised_and_later_tasks_are_dropped():
    started = []

    def failing(task):
        started.append(task)
        time.sleep(0.02 if task == 0 else 0)
        raise ValueError(f"task {task}")

    with pytest.raises(ValueError, match="task 0"):
        list(on_threads(failing, range(100), 2))
    assert len(started) <= 2


def meet(_=None):
    """Ends only if two tasks run at once."""
    barrier = threading.Barrier(2, timeout=20)
    return sorted(on_threads(lambda _: barrier.wait(), range(2), 2))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
def test_a_forked_process_has_threads_of_its_own():
    assert meet() == [0, 1]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(meet) == [0, 1]


def test_a_task_starts_no_threads_of_its_own_but_the_caller_may_afterwards():
    before = core_count()
    for inside in on_threads(lambda _: core_count(), range(4), 2):
        assert (inside, core_count()) == (1, before)
