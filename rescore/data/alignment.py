"""Find where each value of a played waveform lies in the recording of a device's response.

A *slot* is the time for which one value is played. A *marker* is a known pseudo-random sequence of
three levels, so that it shows even in a response that is inverted, filtered or rectified. The
markers before and after the values give the start and the rate, and the values give the drift.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rescore.support.errors import InputError
from rescore.support.threads import track

_LEVELS = 364  # the length of a marker
_HELD = 3  # the slots for which each level of a marker is held
_PAUSE = 24  # the slots of zeros at either end of the waveform
_LEAST_MATCH = 0.09  # the share of variance that a marker must explain, well above chance
_RATE_STEP = 0.004  # the relative distance between the rates that are tried
_LAGS = 32  # the lags per slot at which a response is measured
_JUMP = "The recording jumps between its markers: samples were lost, or the waveform is another."


def _maximum_length_sequence() -> np.ndarray:
    """Return levels of -1, 0 and 1, which are uncorrelated with any shift of themselves."""
    digits = [0, 0, 0, 0, 0, 1]
    while len(digits) < _LEVELS:
        digits.append((2 * digits[-5] + digits[-6]) % 3)
    return (np.array(digits) + 1) % 3 - 1.0


_MARKERS = _maximum_length_sequence(), _maximum_length_sequence()[::-1]
_MARKER_SLOTS = _HELD * _LEVELS
MARGIN = _PAUSE + _MARKER_SLOTS  # the slots that `with_markers` adds at each end


def with_markers(values: np.ndarray) -> np.ndarray:
    """Return the values between two markers within their range, with a pause at either end."""
    near, far = sorted([values.min(), values.max()], key=abs)
    if near * far < 0:
        near /= 4  # A slow device that squares its input would miss levels that average zero.
    start, end = (near + (far - near) * (np.repeat(x, _HELD) + 1) / 2 for x in _MARKERS)
    return np.pad(np.concatenate([start, values, end]), _PAUSE)


class _Trace:
    """A standardised recording, which can be averaged over stretches that end between samples."""

    def __init__(self, samples: np.ndarray) -> None:
        self.values = np.nan_to_num((samples - np.nanmean(samples)) / (np.nanstd(samples) or 1))
        self.before = np.cumsum(self.values) - self.values

    def integral(self, times: np.ndarray) -> np.ndarray:
        nearest = np.clip((times + 0.5).astype(int), 0, len(self.values) - 1)
        return self.before[nearest] + (times + 0.5 - nearest) * self.values[nearest]

    def response(self, times: np.ndarray, causes: np.ndarray, width: float) -> np.ndarray:
        """Return how the trace's rise at the (lags, events) times goes with each cause's values."""
        before, now, after = (self.integral(times + x) for x in (-width, 0, width))
        return (after - 2 * now + before) @ causes.T

    def find(self, marker: np.ndarray, rate: float, first: float, last: float) -> float | None:
        """Return roughly where a marker starts between two times, or None if it does not."""
        from scipy.signal import oaconvolve  # This takes a second to import.

        count, level = len(marker), _HELD * rate
        times = np.arange(first - level, max(first, last) + (count + 1) * level, level)
        means = np.diff(self.integral(np.c_[times, times + level / 2]), axis=0) / level
        news = means[1:] - 0.5 * means[:-1]  # This weakens hum, and the tail of a slow response.
        sums, squares = (np.cumsum(np.pad(x, ((1, 0), (0, 0))), axis=0) for x in (news, news**2))
        variation = squares[count:] - squares[:-count] - (sums[count:] - sums[:-count]) ** 2 / count
        explained = sum(oaconvolve(news, x[::-1, None], "valid", 0) ** 2 for x in _shapes(marker))
        match = (explained / (variation + 1e-4)).ravel()
        if match.max() < _LEAST_MATCH:
            return None
        # A feedback loop echoes the marker, so the first strong match counts and not the best.
        return first + level / 2 * np.argmax(match >= max(0.4 * match.max(), _LEAST_MATCH))


def _shapes(levels: np.ndarray) -> np.ndarray:
    """Return two orthonormal rows, of which any function of three levels is a mixture."""
    return np.linalg.qr(np.vander(levels, 3, increasing=True))[0][:, 1:].T


@dataclass(frozen=True)
class Alignment:
    """Where a waveform from ``with_markers`` lies in a trace, in samples counted from 0."""

    latency: float  # where the response to the waveform starts
    rate: float  # the mean number of samples in a slot
    drift: float | None  # the most slots by which the clock strays from that rate, if it shows
    edges: np.ndarray  # where the slots of the values between the markers start and end


def align(recording: np.ndarray, values: np.ndarray, nodes: int) -> list[Alignment | None]:
    """Align each channel of a (time, channels) recording that shows the markers around ``values``.

    ``nodes`` is the number of slots in a time step, and about the delay of a feedback loop.
    """
    traces, distance = list(map(_Trace, recording.T)), _MARKER_SLOTS + len(values)
    highest = len(recording) / (distance + _MARKER_SLOTS)  # The whole waveform must fit.
    rates = np.exp(np.arange(np.log(highest) + _RATE_STEP, -2 * _RATE_STEP, -_RATE_STEP))
    for tried in track(rates, len(rates)):
        for starts in filter(None, (_markers(trace, distance, tried) for trace in traces)):
            # Both markers must still show at the rate that their distance implies.
            found = [_markers(trace, distance, np.ptp(starts) / distance) for trace in traces]
            if any(found):
                pairs = zip(traces, found, strict=True)
                return [_refined(x, np.array(at), values, nodes) if at else None for x, at in pairs]
    return [None] * len(traces)


def _markers(trace: _Trace, distance: int, rate: float) -> tuple[float, float] | None:
    """Return roughly where both markers start, if they show at about this rate."""
    leeway = (2 * _RATE_STEP * distance + 4 * _HELD) * rate
    latest = len(trace.values) - (distance + _MARKER_SLOTS) * rate + leeway
    if (start := trace.find(_MARKERS[0], rate, -_HELD * rate, latest)) is None:
        return None
    expected = start + distance * rate
    end = trace.find(_MARKERS[1], rate, expected - leeway, expected + leeway)
    return (start, end) if end else None


def _refined(trace: _Trace, starts: np.ndarray, values: np.ndarray, nodes: int) -> Alignment:
    distance = _MARKER_SLOTS + len(values)
    for _ in range(2):  # Each round gives the next a better rate.
        rate = np.ptp(starts) / distance
        for index, start in enumerate(starts):
            window = start - (4 * nodes + 12) * rate, start + 12 * rate
            starts[index] = trace.find(_MARKERS[index], rate, *window) or start
        starts = _onsets(trace, starts, rate, np.arange(_LEVELS))
    rate = np.ptp(starts) / distance
    edges = starts[0] + rate * np.arange(_MARKER_SLOTS, distance + 1)
    latency, shifts = starts[0] - _PAUSE * rate, _wander(trace, values, edges, rate)
    if shifts is not None:
        return Alignment(latency, rate, np.abs(shifts).max(), edges + rate * shifts)
    early, late = (_onsets(trace, starts, rate, x) for x in np.split(np.arange(_LEVELS), 2))
    if min(late - early) > rate or max(late - early) < -rate:
        raise InputError(_JUMP)  # The markers themselves run at another rate.
    return Alignment(latency, rate, None, edges)


def _onsets(trace: _Trace, starts: np.ndarray, rate: float, part: np.ndarray) -> np.ndarray:
    """Return when the device begins to answer ``part`` of each marker, as sharply as noise allows.

    The time of the best match would be later, and a state would then see the next step's input.
    """
    lags, before = rate * np.arange(-18, 9, 1 / _LAGS), 12 * _LAGS
    times = lags[:, None] + rate * _HELD * part
    pairs, tried = list(zip(starts, _MARKERS, strict=True)), {}
    for width in np.maximum(rate * np.array([0.25, 0.5, 1, _HELD]), 1):
        responses = [trace.response(start + times, _shapes(x[part]), width) for start, x in pairs]
        rises = np.linalg.norm(responses, axis=2)
        rises /= rises[:, before:].max(axis=1, keepdims=True) + 1e-300
        noise = rises[:, :before].max()
        level = np.clip(1.5 * noise, 0.15, 0.3)
        steep = before + np.argmax(rises[:, before:] >= 0.45, axis=1)
        feet = [at - np.argmax(rise[at::-1] < level) for rise, at in zip(rises, steep, strict=True)]
        doubt = max(noise, 0.3) * width**0.25  # A wider rise must be clearly less noisy.
        # The rise across a sharp step starts one width early, and a little more with sampling.
        tried[doubt] = starts + lags[feet] + (1 - level) * width + 0.15 / width
    return tried[min(tried)]


def _wander(trace: _Trace, values: np.ndarray, edges: np.ndarray, rate: float) -> np.ndarray | None:
    """Return by how many slots each edge is late, or None if the response does not show that.

    The response to a change of value has the same shape throughout the recording, so it is
    followed from one stretch to the next. A shift that noise can explain counts as none.
    """
    causes = np.diff(_shapes(values), axis=1, prepend=0)
    changes = np.flatnonzero(np.diff(values)) + 1
    stretches = [x[:1000] for x in np.array_split(changes, np.clip(len(changes) // 300, 1, 64))]
    lags, shift, found = np.arange(-2, 2, 1 / _LAGS), 0.0, []
    for slots in stretches:
        times = edges[slots] + rate * (shift + lags[:, None])
        shape = trace.response(times, causes[:, slots], max(rate / 2, 1))
        shifted = sliding_window_view(shape, 2 * _LAGS, axis=0).reshape(-1, 4 * _LAGS)
        shifted = shifted / (np.linalg.norm(shifted, axis=1, keepdims=True) + 1e-300)
        if slots is stretches[0]:
            first = shifted[_LAGS]
            is_blurred = first @ (shifted[0] + shifted[-1]) > 1.4  # A slot off, it looks alike.
        if (likeness := shifted @ first).max() > 0.9:
            shift += likeness.argmax() / _LAGS - 1
            found.append((slots.mean(), shift))
    if len(found) < 5 or is_blurred:
        return None
    places, shifts = np.transpose(found)
    noise = np.median(np.abs(np.diff(shifts, 2))) + 1 / _LAGS
    # The markers fix the shift at both ends, so the two must agree.
    last = min(len(values), places[-1] + np.diff(places).min())
    start = np.polyval(np.polyfit(places[:3], shifts[:3], 1), 0)
    end = np.polyval(np.polyfit(places[-3:], shifts[-3:], 1), last)
    if abs(end - start) > 0.5 + 3 * noise:
        raise InputError(_JUMP)
    if len(found) < 0.8 * len(stretches):
        return None
    shifts = np.interp(np.arange(len(edges)), [0, *places, len(values)], [start, *shifts, end])
    return (shifts - (start + end) / 2) * (np.ptp(shifts) > 4 * noise)
