"""The kernels on other CPUs, and under Numba's debugging switches.

Compiling takes a while, so one process does it for all these tests. Its output is kept in pytest's
cache, and it compiles again only when a kernel's source has changed.
"""

import os
import platform
import subprocess
import sys
from pathlib import Path

import every_kernel
import numba
import numpy as np
import pytest

from rescore import kernels
from rescore.kernels import compiler

DEBUGGING = {"NUMBA_DISABLE_JIT": "1", "NUMBA_BOUNDSCHECK": "1", "NUMBA_DEBUGINFO": "1"}
SOURCES = Path(kernels.__file__).parent.rglob("*.py")
KERNELS = sorted(path.stem for path in SOURCES if "\ndef run(" in path.read_text("utf-8"))
ELF_MACHINE_ARM64 = 183
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def compiled(pytestconfig, tmp_path_factory):
    cache = getattr(pytestconfig, "cache", None)  # The plugin may be switched off.
    folder = cache.mkdir("kernels") if cache else tmp_path_factory.mktemp("kernels")
    environment = os.environ | DEBUGGING | {"RESCORE_CACHE_DIR": str(folder / "cache")}
    subprocess.run([sys.executable, every_kernel.__file__, folder], env=environment, check=True)
    return folder


def test_every_kernel_compiles_for_arm(compiled):
    assert KERNELS
    for name in KERNELS:
        code = (compiled / f"{name}.arm").read_bytes()
        assert code[:4] == b"\x7fELF" and code[18] == ELF_MACHINE_ARM64
        assert b"rescore_kernel\0" in code


@pytest.mark.skipif(platform.machine() != "x86_64", reason="compiles for an x86 CPU")
def test_a_cpu_without_fused_multiply_add_calls_no_slow_stand_in_for_it(compiled):
    for name in KERNELS:
        code = (compiled / f"{name}.host").read_bytes()
        assert b"\0fma\0" not in code and b"\0fmaf\0" not in code


def test_an_old_cpu_and_numbas_debugging_switches_give_the_same_results(compiled):
    old, new = dict(np.load(compiled / "results.npz")), every_kernel.results()
    x = every_kernel.ARGUMENTS
    assert (np.abs(old.pop("sin") - np.sin(x)) < 1e-15 + 2e-16 * x).all()
    np.testing.assert_allclose(old.pop("tanh"), np.tanh(x), rtol=0, atol=1e-15)
    for name, values in old.items():
        tolerance = 1e-4 if name.endswith("summaries") else 1e-13  # The banks work in float32.
        np.testing.assert_allclose(values, new[name], rtol=0, atol=tolerance, err_msg=name)
    for name in ("esn", "dense", "sparse", "tdr"):
        assert np.array_equal(old[f"{name} run"], old[f"{name} states"][0])


def test_a_kernel_compiles_with_numbas_optimisation_switched_off(tmp_path):
    program = "import rescore; print(rescore.TimeDelayReservoir(1, 1, 0, [1]).run([0.5])[1][0])"
    environment = os.environ | {"NUMBA_OPT": "0", "RESCORE_CACHE_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment)
    assert float(printed) == pytest.approx(np.sin(0.5))


def test_the_users_own_code_keeps_numbas_debugging_switches(monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", 1)

    def function():
        pass

    assert compiler.inline(function) is not function
    assert numba.njit(function) is function
