"""Work out which signals are related, so that no split has shared values on both of its sides.

A classifier that is tested on values that it was trained on only has to remember them, so its
accuracy says nothing about new signals.
"""

import warnings
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from rescore.data.signals import Batch
from rescore.data.splits import class_counts, numbered, unrelated
from rescore.data.stretches import Pair, search

# A few copies occur in many public data sets. This share suggests that someone oversampled.
_NOTABLE_SHARE = 0.25
_MOST_IN_ONE_RECORDING = 0.75  # If a recording holds more of its classes, it cannot be held out.


class Related(NamedTuple):
    """Which signals belong together, in the three arrays that ``rescore.data.splits`` explains."""

    groups: np.ndarray | None
    spans: np.ndarray | None
    copies: np.ndarray


def find_related(
    signals: Batch,
    labels: np.ndarray,
    groups: np.ndarray | None = None,
    spans: np.ndarray | None = None,
    pairs: list[Pair] | None = None,
) -> Related:
    """Complete the known ``groups`` and ``spans`` of signals with what their values show.

    Signals that overlap are put back together into the recordings that they were cut from. They
    are then split as any windows are: by recording, or in blocks of time if the recordings are few.
    ``pairs`` are those of ``stretches.search``, if that has been run already.
    """
    firsts, starts = _chains(len(signals), search(signals, spans)[0] if pairs is None else pairs)
    if spans is not None or not starts.any():
        return Related(groups, spans, firsts)
    recordings, starts = numbered(firsts), starts - starts.min()
    largest = class_counts(labels, recordings).max(axis=0)
    if groups is None and largest.sum() <= _MOST_IN_ONE_RECORDING * len(labels):
        groups = np.char.add("#", (recordings + 1).astype(str))
    spans = np.c_[recordings, starts, starts + list(map(len, signals))]
    _, rows, places = np.unique(spans, axis=0, return_index=True, return_inverse=True)
    return Related(groups, spans, rows[places.ravel()])


def _chains(count: int, pairs: list[Pair]) -> tuple[np.ndarray, np.ndarray]:
    """Return the first signal that each is linked to by shared values, and its shift from that."""
    links = defaultdict(list)
    for first, second, shift in pairs:
        links[first].append((second, shift))
        links[second].append((first, -shift))
    firsts, starts = np.arange(count), np.zeros(count, dtype=int)
    for first in sorted(links):
        waiting = [first] if firsts[first] == first else []
        while waiting:
            for other, shift in links[row := waiting.pop()]:
                if firsts[other] != first:
                    firsts[other], starts[other] = first, starts[row] + shift
                    waiting.append(other)
    return firsts, starts


def warn_of_copies(related: Related, labels: np.ndarray, given: int | None = None) -> None:
    """Warn of copies that suggest a fault in the data, although no split of ours suffers from them.

    If the data's own training and test sets are kept, the first ``given`` signals train.
    """
    copies, rows = related.copies, np.arange(len(labels))
    # This means a damaged file. One edition of the USPS digits has its 5s again as its 6s.
    if conflicts := np.count_nonzero(labels[copies] != labels):
        noun = "signal" if conflicts == 1 else "signals"
        message = f"{conflicts} {noun} repeated an earlier one under a different label."
        warnings.warn(message, stacklevel=2)
    if given:
        new = unrelated(rows[given:], rows[:given], related.spans, copies)
        if shared := len(rows) - given - len(new):
            warnings.warn(
                f"The training signals hold copies or stretches of {shared} of the "
                f"{len(rows) - given} test signals, which are therefore left out of the test.",
                stacklevel=2,
            )
    elif (repeats := np.count_nonzero(copies != rows)) >= _NOTABLE_SHARE * len(rows):
        warnings.warn(
            f"Copies of other signals make up {repeats} of the {len(rows)} signals. rescore's own "
            "splits keep copies on one side. If you split the data yourself, do the same.",
            stacklevel=2,
        )
