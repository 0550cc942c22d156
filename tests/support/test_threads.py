import sys
import threading

import pytest

from rescore import InputError
from rescore.support import threads


@pytest.fixture
def default_count(monkeypatch):
    """Hide Numba, as in a process that finds its kernels in the cache."""
    monkeypatch.delitem(sys.modules, "numba", raising=False)
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    return threads.thread_count()


def test_a_number_of_threads_is_used(default_count, monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", f" {default_count + 1} ")
    assert threads.thread_count() == default_count + 1


@pytest.mark.parametrize("text", ["0", "-1", "many", "2.5"])
def test_what_is_no_number_of_threads_is_refused(text, default_count, monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", text)
    with pytest.raises(InputError, match="NUMBA_NUM_THREADS"):
        threads.thread_count()


def test_work_within_a_part_stays_on_its_thread(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 2)

    def stays(_):
        used = threads.map_parts(lambda _: threading.get_ident(), 3, 1)
        return set(used) == {threading.get_ident()}

    assert threads.map_parts(stays, 4, 1) == [True] * 4
    assert not stays(None)
