"""Time a whole job, as a user would write it with rescore or with reservoirpy, for speed.py.

Usage: jobs.py LIBRARY JOB RUNS SHRINK. It prints the seconds of the shortest run and the error of
the result. Each library draws its own network, with ten links for each node. SHRINK divides sizes.
"""

import sys
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np

LINKS, RADIUS, GAIN, PENALTY = 10, 0.9, 0.5, 1e-6
# A job's timed work. It returns a function that gives the error, which is not timed.
Work = Callable[[], Callable[[], float]]


class Rescore:
    def __init__(self, nodes: int) -> None:
        import rescore

        options = {"activation": "tanh", "input_weights": "uniform", "radius": RADIUS}
        esn = rescore.EchoStateNetwork.random(nodes, GAIN, density=LINKS / nodes, **options)
        self.model = rescore.SequenceRegressor(esn, washout=0, ridge_lambda=PENALTY)
        self.fit, self.predict = self.model.fit, self.model.predict
        self.forecast = self.model.forecast


class Reservoirpy:
    def __init__(self, nodes: int) -> None:
        from reservoirpy.nodes import Reservoir, Ridge

        options = {"input_scaling": GAIN, "input_connectivity": 1.0, "sr": RADIUS, "seed": 0}
        self.reservoir = Reservoir(nodes, rc_connectivity=LINKS / nodes, **options)
        self.reservoir.initialize(np.zeros((1, 1)))
        self.readout = Ridge(PENALTY)

    def fit(self, inputs: np.ndarray, targets: np.ndarray) -> None:
        self.readout.fit(self.reservoir.run(inputs), targets)

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        self.reservoir.reset()
        return self.readout.run(self.reservoir.run(inputs))

    def forecast(self, history: np.ndarray, steps: int) -> np.ndarray:
        """Call the two nodes directly, which is faster than calling a model that joins them."""
        outputs = [self.predict(history)[-1]]
        while len(outputs) < steps:
            outputs.append(self.readout.step(self.reservoir.step(outputs[-1])))
        return np.array(outputs)


def nmse(outputs: np.ndarray, targets: np.ndarray) -> float:
    return float(np.square(outputs - targets).mean() / targets.var())


def free_run(library: type, nodes: int, steps: int) -> Work:
    """Continue the sum of two sine waves, from a history of 200 steps."""
    wave = np.sin(np.arange(2200)[:, None] / [5, 13.3]).mean(axis=1, keepdims=True)
    model = library(nodes)
    model.fit(wave[:2000], wave[1:2001])
    return lambda: partial(nmse, model.forecast(wave[1800:2000], steps)[:20], wave[2000:2020])


def draw(library: type, nodes: int, steps: int) -> Work:
    def work() -> Callable[[], float]:
        library(nodes)
        return lambda: 0.0

    return work


def fit(library: type, nodes: int, steps: int, sequences: int = 1, is_drawn: bool = False) -> Work:
    """Learn a cubic function of the last three random samples. ``is_drawn`` leaves out the draw."""
    inputs = np.random.default_rng(0).uniform(-1, 1, (sequences, steps, 1))
    past = np.pad(inputs, [(0, 0), (2, 0), (0, 0)])
    targets = past[:, :-2] + past[:, 1:-1] * inputs**2
    given = (inputs[0], targets[0]) if sequences == 1 else (list(inputs), list(targets))
    drawn = library(nodes) if is_drawn else None

    def work() -> Callable[[], float]:
        model = drawn or library(nodes)
        model.fit(*given)
        return lambda: nmse(model.predict(inputs[0, :500]), targets[0, :500])

    return work


# Each job's title, function, nodes and steps.
JOBS = {
    "free100": ("free run of 2,000 steps, 100 nodes", free_run, 100, 2000),
    "free1000": ("free run of 2,000 steps, 1,000 nodes", free_run, 1000, 2000),
    "free3000": ("free run of 2,000 steps, 3,000 nodes", free_run, 3000, 2000),
    "draw": ("draw a reservoir of 3,000 nodes", draw, 3000, 0),
    "fit1000": ("draw 1,000 nodes, and fit 20,000 steps", fit, 1000, 20_000),
    "fit3000": ("fit 20,000 steps with 3,000 nodes", partial(fit, is_drawn=True), 3000, 20_000),
    "short": (
        "draw 1,000 nodes, and fit 200 sequences of 20 steps",
        partial(fit, sequences=200),
        1000,
        20,
    ),
}


def main(name: str, job: str, runs: str, shrink: str) -> None:
    library, (_, prepare, nodes, steps) = globals()[name.capitalize()], JOBS[job]
    # A small job of the same kind imports the libraries and compiles the kernels beforehand.
    prepare(library, min(nodes, 600), min(steps, 1500))()
    work, results = prepare(library, max(nodes // int(shrink), 2 * LINKS), steps), []
    seconds = min(timeit.repeat(lambda: results.append(work()), number=1, repeat=int(runs)))
    print(seconds, results[-1]())


if __name__ == "__main__":
    main(*sys.argv[1:])
