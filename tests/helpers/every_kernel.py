"""Run every kernel, by driving every registered kind of reservoir.

As a script, this takes a folder. It compiles the kernels for a CPU with few vector instructions and
saves their results there, beside each kernel's object code for that CPU and for 64-bit Arm.
"""

import platform
import sys
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np

from rescore import EchoStateNetwork, Reservoir
from rescore.kernels import target
from rescore.model.encoder import Encoder
from rescore.model.settings import Settings
from rescore.reservoirs.interface import RESERVOIRS

ARGUMENTS = np.logspace(-3, 14, 5000)


def results():
    signals = np.random.default_rng(0).normal(size=(37, 81, 1))
    found = {
        name: EchoStateNetwork([1.0], [[0.0]], name).states(ARGUMENTS[:, None]).ravel()
        for name in ("sin", "tanh")
    }
    cases = {kind: {"reservoir": kind} for kind in RESERVOIRS.entries}
    cases["sweep"]["image_shape"] = (9, 9)
    cases["dense"] = {"reservoir": "esn", "nodes": 11, "density": 1}
    cases["sparse"] = {"reservoir": "esn", "density": 0.05, "leak": 0.5, "bias": 0.1}
    for name, settings in cases.items():
        encoder = Encoder.fit(Settings(**settings), signals)
        reservoir = encoder.reservoir
        if isinstance(reservoir, Reservoir):
            found[f"{name} states"] = reservoir.states(signals)
            found[f"{name} norms"] = reservoir.norms(signals)
            found[f"{name} run"] = reservoir.run(signals[0])[0]
        else:
            found[f"{name} summaries"] = np.asarray(encoder.encode(signals))
    return found


def arm_object(source):
    triple = "aarch64-unknown-linux-gnu"
    machine = llvm.Target.from_triple(triple).create_target_machine("generic", opt=1, jit=True)
    code = llvm.parse_assembly(source)
    code.triple, code.data_layout = triple, str(machine.target_data)
    return machine.emit_object(code)


def main(folder):
    if platform.machine() == "x86_64":
        triple = target.host()[0]
        target.host = lambda: (triple, "nehalem", "")
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    from rescore.kernels import compiler  # It reads the CPU's features as it is imported.

    def compile_for_both(module, signature):
        code, name = compiler.kernel_ir(module, signature), module.rpartition(".")[2]
        (folder / f"{name}.arm").write_bytes(arm_object(str(code)))
        (folder / f"{name}.host").write_bytes(target.machine().emit_object(code))
        return (folder / f"{name}.host").read_bytes()

    compiler.compile_kernel = compile_for_both
    np.savez(folder / "results.npz", **results())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
