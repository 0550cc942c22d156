"""Time one peer's ESN in the peers' environment: peer_esn.py NAME INPUTS.npz OUTPUT.npz."""

import sys
import timeit
from collections.abc import Callable

import numpy as np

# From (signals, time, 1) to the states, or to None if the peer returns none.
Drive = Callable[[np.ndarray], np.ndarray | None]


def reservoir_computing(w_in: np.ndarray, w_res: np.ndarray) -> Drive:
    from reservoir_computing.reservoir import Reservoir

    reservoir = Reservoir(len(w_res))
    reservoir._internal_weights, reservoir._input_weights = w_res, w_in  # it has no setter
    return lambda signals: reservoir.get_states(signals, bidir=False)


def reservoirpy(w_in: np.ndarray, w_res: np.ndarray) -> Drive:
    from reservoirpy.nodes import Reservoir

    return Reservoir(W=w_res, Win=w_in).run


def reservoirpy_jax(w_in: np.ndarray, w_res: np.ndarray) -> Drive:
    import jax

    jax.config.update("jax_enable_x64", True)
    from reservoirpy.jax.nodes import Reservoir

    reservoir = Reservoir(W=jax.numpy.array(w_res), Win=jax.numpy.array(w_in))
    return lambda signals: np.asarray(reservoir.run(signals))


def rclib(w_in: np.ndarray, w_res: np.ndarray) -> Drive:
    """It draws its own weights, and its loop over time in C++ returns only a readout's output."""
    from rclib import ESN, readouts, reservoirs

    model = ESN()
    model.add_reservoir(reservoirs.RandomSparse(len(w_res), 0.5, sparsity=np.mean(w_res != 0)))
    model.set_readout(readouts.Ridge(alpha=1.0, include_bias=False))
    model.fit(np.ones((2, 1)), np.ones((2, 1)))

    def drive(signals: np.ndarray) -> None:
        for signal in signals:
            model.predict(signal)

    return drive


if __name__ == "__main__":
    name, inputs, output = sys.argv[1:]
    given = dict(np.load(inputs))
    builders = {f.__name__: f for f in (reservoir_computing, reservoirpy, reservoirpy_jax, rclib)}
    drive, signals = builders[name](given["w_in"], given["w_res"]), given["signals"]
    # The warm-up gives the states to check: reservoirpy starts its next run where this one ends.
    states = drive(signals[:50])
    seconds = min(timeit.repeat(lambda: drive(signals), number=1, repeat=int(given["runs"])))
    np.savez(output, seconds=seconds, states=[] if states is None else states)
