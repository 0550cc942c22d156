import numpy as np
import pytest
from scipy.signal import lfilter

from rescore.data.alignment import MARGIN, align, with_markers
from rescore.support.errors import InputError

NODES, FINE, IDLE = 10, 16, 700  # The device is simulated FINE times in each slot.


def low_pass(values, slots):
    kept = np.exp(-1 / (slots * FINE))
    return lfilter([1 - kept], [1, -kept], values)


def echoed(values):
    delay = (NODES + 1) * FINE
    rows = np.pad(values, (0, -len(values) % delay)).reshape(-1, delay)
    return lfilter([1], [1, -0.9], rows, axis=0).ravel()


def recorded(device=np.sin, rate=3.7 * 1.00005, wander=0, seed=0):
    """Return the values, an 8-bit recording, and its times in slots from the first value."""
    rng = np.random.default_rng(seed)
    values = np.outer(rng.random(1000), rng.uniform(-1, 1, NODES)).ravel()
    played = np.pad(with_markers(values), IDLE)
    times = np.arange(rng.uniform(5, 500), len(played) - 5, 1 / rate)
    times += wander * np.sin(5 * times / len(played))
    seen = device(played.repeat(FINE))[(times * FINE).astype(int)]
    return values, np.round(rng.normal(255 * seen / np.ptp(seen), 2)), times - IDLE - MARGIN


def aligned(samples, values):
    return align(samples[:, None], values, NODES)[0]


def misplacement(alignment, times):
    found = np.interp(alignment.edges, np.arange(len(times)), times)
    return np.abs(found - np.arange(len(found))).max()


DEVICES = {
    "inverted": lambda x: 5 - np.tanh(x),
    "rectified": np.square,
    "slow": lambda x: low_pass(x, 5),
    "AC-coupled": lambda x: x - low_pass(x, 3),
    "echoing": echoed,
}


@pytest.mark.parametrize("seed, name", list(enumerate(DEVICES)))
def test_every_slot_is_found_whatever_the_device(seed, name):
    values, samples, times = recorded(DEVICES[name], seed=seed)
    alignment = aligned(samples, values)
    assert misplacement(alignment, times) < 0.2
    assert alignment.rate == pytest.approx(3.7 * 1.00005, rel=2e-5)
    assert alignment.latency / alignment.rate == pytest.approx(-times[0] - MARGIN, abs=0.2)


@pytest.mark.parametrize("rate", [1, 1.37, 20])
def test_any_rate_is_found(rate):
    values, samples, times = recorded(rate=rate)
    assert misplacement(aligned(samples, values), times) < 0.55 / min(rate, 5)


def test_a_wandering_clock_is_followed():
    values, samples, times = recorded(wander=1)
    alignment = aligned(samples, values)
    assert misplacement(alignment, times) < 0.2 and alignment.drift > 0.5


def test_a_waveform_that_is_played_in_a_loop_is_found_once():
    values, samples, times = recorded()
    looped = np.concatenate([samples[20_000:], samples, samples[:20_000]])
    alignment = aligned(looped, values)
    assert misplacement(alignment, np.pad(times, (len(samples) - 20_000, 0))) < 0.2


def test_lost_samples_are_refused():
    values, samples, _ = recorded()
    with pytest.raises(InputError, match="jumps"):
        aligned(np.delete(samples, range(20_000, 20_010)), values)


@pytest.mark.slow
def test_without_both_markers_nothing_is_found():
    values, samples, times = recorded()
    noise = np.random.default_rng(0).normal(size=len(samples))
    for trace in (np.where(times < len(values), samples, 0), noise, 0 * noise, samples[:9]):
        assert aligned(trace, values) is None
