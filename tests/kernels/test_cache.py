import os
import subprocess
import sys

import pytest

from rescore.kernels import cache, compiler, target

DRIVE = """
import sys, rescore
print(rescore.TimeDelayReservoir.random(5).run([1.0, 2.0])[0].sum(), "numba" in sys.modules)
"""
# The alarm ends a child that hangs.
FORK = """
import os, signal, threading, time, rescore
from rescore.kernels import cache
tdr = rescore.TimeDelayReservoir.random(5)
started, object_code = threading.Event(), cache.object_code

def slowly(*arguments):
    started.set()
    time.sleep(0.2)
    return object_code(*arguments)

cache.object_code = slowly
threading.Thread(target=tdr.run, args=([1.0],)).start()
started.wait()
if not os.fork():
    signal.alarm(60)
    os._exit(int(tdr.run([1.0])[0].shape != (1, 5)))
print(os.wait()[1])
"""


def drive(folder):
    environment = os.environ | {"RESCORE_CACHE_DIR": str(folder)}
    return subprocess.Popen([sys.executable, "-c", DRIVE], env=environment, stdout=subprocess.PIPE)


@pytest.mark.slow
def test_concurrent_processes_fill_a_cache_that_later_ones_use_without_numba(tmp_path):
    first, second = (p.communicate()[0].split() for p in [drive(tmp_path), drive(tmp_path)])
    assert first[0] == second[0]
    assert drive(tmp_path).communicate()[0].split() == [first[0], b"False"]
    assert len(list(tmp_path.iterdir())) == 1


def test_a_damaged_entry_another_cpu_and_an_unwritable_cache_each_compile_again(
    tmp_path, monkeypatch
):
    builds = iter([b"first", b"second", b"third", b"fourth"])
    monkeypatch.setattr(compiler, "compile_kernel", lambda *_: next(builds))
    monkeypatch.setenv("RESCORE_CACHE_DIR", str(tmp_path))
    assert cache.object_code("kernel", ()) == cache.object_code("kernel", ()) == b"first"

    [entry] = tmp_path.iterdir()
    entry.write_bytes(entry.read_bytes()[:-1])
    assert cache.object_code("kernel", ()) == b"second"

    monkeypatch.setattr(target, "host", lambda: ("x86_64", "another", "+sse2"))
    assert cache.object_code("kernel", ()) == b"third"

    monkeypatch.setenv("RESCORE_CACHE_DIR", str(entry / "inside a file"))
    assert cache.object_code("kernel", ()) == b"fourth"


def test_an_entry_appears_only_when_it_is_whole(tmp_path, monkeypatch):
    def fill_the_disk(path, code):
        with path.open("wb") as file:
            file.write(code[:5])
        raise OSError("No space left on device")

    monkeypatch.setattr(compiler, "compile_kernel", lambda *_: b"code")
    monkeypatch.setattr("pathlib.Path.write_bytes", fill_the_disk)
    monkeypatch.setenv("RESCORE_CACHE_DIR", str(tmp_path))
    assert cache.object_code("kernel", ()) == b"code" and not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_forked_while_a_kernel_compiles_or_links_runs_it(tmp_path):
    environment = os.environ | {"RESCORE_CACHE_DIR": str(tmp_path)}
    for _ in ("compiling", "linking"):
        command = [sys.executable, "-c", FORK]
        assert subprocess.check_output(command, env=environment, timeout=120).strip() == b"0"
