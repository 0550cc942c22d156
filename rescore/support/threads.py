"""Run long work: on several threads in independent slices, and with a report of its progress."""

import os
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from rescore.support.errors import InputError

Result = TypeVar("Result")

# The command line sets this to a function that wraps a loop in a progress bar.
tracker: ContextVar[Callable[..., Iterable] | None] = ContextVar("tracker", default=None)
_is_worker = ContextVar("is_worker", default=False)
# Numba holds locks while it first reports its thread count. A fork waits for this lock, so that
# the child does not inherit those in the locked state.
_asking = threading.Lock()
if hasattr(os, "register_at_fork"):  # Windows cannot fork.
    os.register_at_fork(
        before=_asking.acquire, after_in_parent=_asking.release, after_in_child=_asking.release
    )


def thread_count() -> int:
    """Return the number of threads that Numba would use, without importing it, which is slow.

    Users set that number with ``NUMBA_NUM_THREADS`` or ``numba.set_num_threads``. By default it is
    the number of cores that this process may run on.
    """
    if "numba" in sys.modules:
        import numba  # This waits if another thread is still importing Numba.

        with _asking:
            return numba.get_num_threads()
    # Only Linux tells which cores a process may run on.
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    text = os.environ.get("NUMBA_NUM_THREADS", "").strip()
    if text and not (text.isdecimal() and int(text)):
        raise InputError(f"NUMBA_NUM_THREADS must be a whole number of at least 1, not {text!r}.")
    return int(text or cores or 1)


def map_parts(
    function: Callable[[slice], Result], count: int, size: int, threaded: bool = True
) -> list[Result]:
    """Cut ``count`` items into slices of ``size`` items, and return ``function`` of each in order.

    The slices do not depend on the number of threads, so neither do the results. All the work stays
    on the calling thread if ``threaded`` is false, or if that is itself one of the worker threads.
    """
    parts = [slice(start, min(start + size, count)) for start in range(0, count, size)]
    threads = thread_count() if threaded and not _is_worker.get() else 1
    if len(parts) < 2 or threads == 1:
        return [function(part) for part in track(parts, len(parts))]
    with ThreadPoolExecutor(threads, initializer=_is_worker.set, initargs=(True,)) as pool:
        return list(track(pool.map(function, parts), len(parts)))


@cache
def blas() -> Any:
    """Return a controller of the linear algebra's threads, which would compete with our own."""
    from threadpoolctl import ThreadpoolController  # here, since most workflow jobs never need it

    return ThreadpoolController().select(user_api="blas")


def track(items: Iterable[Result], total: int) -> Iterable[Result]:
    """Yield the ``total`` items of a loop, with a progress bar if the command line set one up."""
    show = tracker.get()
    return show(items, total=total) if show else items
