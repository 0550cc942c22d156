"""Fold the response of a time-multiplexed device into states.

Such a device has one physical node. Each sample of a signal is played as a row of masked values,
one after another, and the device's response to each of them counts as one *virtual node*. A
*trace* is the response to one whole signal, as an oscilloscope records it.
"""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from rescore.data.signals import Batch, stacked
from rescore.support.errors import InputError


@dataclass(frozen=True)
class Multiplexing:
    """How one signal's time steps and virtual nodes are laid out in a device's recorded trace.

    A trace starts with ``lead_in`` samples that are not used. Then each time step takes
    ``virtual_nodes`` slots of ``samples_per_node`` samples each.

    >>> trace = np.c_[[0.0, 1, 1, 2, 2, 3, 3, 4, 4]]
    >>> Multiplexing(virtual_nodes=2, samples_per_node=2, lead_in=1).fold([trace]).tolist()
    [[[1.0, 2.0], [3.0, 4.0]]]
    """

    virtual_nodes: int
    samples_per_node: float = 1
    lead_in: int = 0

    def length(self, steps: int) -> int:
        """Return the number of samples in the trace of a signal with so many time steps."""
        return self.lead_in + round(steps * self.virtual_nodes * self.samples_per_node)

    def fold(self, traces: Batch, names: list[str] | None = None) -> Batch:
        """Cut each (samples, 1) trace into (time, nodes) states. Messages use the ``names``."""
        if traces[0].shape[1] != 1:
            raise InputError(
                f"`virtual_nodes` folds a trace of one channel, but {traces[0].shape[1]} channels "
                "were read. Leave out the others with the option `ignore_columns`."
            )
        counts = [self._steps(len(trace)) for trace in traces]
        usual, count = Counter(counts).most_common(1)[0]
        for row, (trace, steps) in enumerate(zip(traces, counts, strict=True)):
            steps = usual if count >= 0.9 * len(traces) else steps
            exact = self.lead_in + steps * self.virtual_nodes * self.samples_per_node
            if abs(len(trace) - exact) >= 1:
                fault = self.wrong_length(names[row] if names else str(row + 1), len(trace), steps)
                raise InputError(f"{fault} Check these three options, or record the trace again.")
        return stacked([self._states(trace[:, 0]) for trace in traces])

    def wrong_length(self, name: str, length: int, steps: int) -> str:
        """Return the message for a trace that has ``length`` samples but should hold ``steps``."""
        return (
            f"Trace {name} has {length} samples, but {self.length(steps)} are expected for {steps} "
            f"time steps: `lead_in` {self.lead_in} + {steps} x `virtual_nodes` "
            f"{self.virtual_nodes} x `samples_per_node` {self.samples_per_node}."
        )

    def _steps(self, length: int) -> int:
        """Return the number of time steps, at least one, that a trace's length is nearest to."""
        return max(1, round((length - self.lead_in) / self.virtual_nodes / self.samples_per_node))

    def _states(self, samples: np.ndarray) -> np.ndarray:
        slots = self._steps(len(samples)) * self.virtual_nodes
        edges = self.lead_in - 0.5 + self.samples_per_node * np.arange(slots + 1)
        return slot_means(samples, edges).reshape(-1, self.virtual_nodes)


def slot_means(samples: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Return the mean of the samples between each two edges, which are times counted in samples.

    A sample that is less than half a sample from an edge counts for less, since it may belong to
    the neighbour. Gaps are left out, and a slot that holds only gaps is a gap.
    """
    times = np.arange(max(math.ceil(edges[0]), 0), min(math.ceil(edges[-1]), len(samples)))
    slots, values = np.searchsorted(edges, times, "right") - 1, samples[times]
    weights = np.clip(np.minimum(times - edges[slots], edges[slots + 1] - times), 1e-9, 0.5)
    totals = np.bincount(slots, weights * ~np.isnan(values), len(edges) - 1)
    sums = np.bincount(slots, weights * np.nan_to_num(values), len(edges) - 1)
    nearest = samples.take(np.rint((edges[:-1] + edges[1:]) / 2).astype(int), mode="clip")
    return np.divide(sums, totals, out=nearest.astype(float), where=totals > 0)
