"""Put the samples of a file's recordings in the order of time, and bring them to one rate."""

import numpy as np

from rescore.reading.parsed import check_size, note
from rescore.reading.recordings.clock import NO_CLOCK
from rescore.reading.recordings.pace import PauseFinder, Resampler, rate_ratio, usual_step
from rescore.reading.recordings.recording import Reading, Recording
from rescore.reading.schema import Schema
from rescore.support.errors import InputError


def follow_clocks(reading: Reading, trained: Schema, window: int | None) -> None:
    """Sort each recording, mark its pauses, and bring it to the training rate or the usual one."""
    schema, recordings = reading.schema, reading.recordings
    is_long = bool(reading.roles and reading.roles["signal_column"])
    rates, doubts = {}, {}
    for index, recording in enumerate(recordings):
        if recording.times is not None:
            recording = _in_order(recording, is_long)
            recordings[index], step, doubts[index] = _evenly_spaced(recording, window)
            if 0 < step < np.inf:
                rates[index] = schema.but(time_step=step, time_unit=recording.time_unit)
    if not rates:
        return
    usual = sorted(rates.values(), key=lambda rate: rate.time_step or 0)[(len(rates) - 1) // 2]
    schema.time_step, schema.time_unit = usual.time_step, usual.time_unit
    wanted = trained if trained.time_step else usual
    for index, rate in rates.items():
        ratio = rate_ratio(recordings[index].place, rate, wanted, window, doubts[index])
        if ratio != 1:
            recordings[index] = _resampled(recordings[index], ratio)
            note(f"resampled to {'the training' if trained.time_step else 'one'} rate")


def _in_order(recording: Recording, may_be_shuffled: bool) -> Recording:
    """Sort a recording's rows, unless they are in order or its clock only restarts now and then."""
    times = np.asarray(recording.times)
    rises, falls = (times[1:] > times[:-1]).sum(), (times[1:] < times[:-1]).sum()
    is_reversed, is_shuffled = falls > 3 * rises, falls and (may_be_shuffled or 3 * falls > rises)
    if is_shuffled:
        order = np.arange(len(times))[:: -1 if is_reversed else 1]  # This orders equal stamps too.
        order = order[np.argsort(times[order], kind="stable")]
        label = recording.label[order] if np.ndim(recording.label) else recording.label  # type: ignore[index,arg-type]
        times = times[order]
        recording = recording._replace(values=recording.values[order], label=label, times=times)
        note("put the rows in the order of time")
    if not (times[1:] == times[:-1]).any():
        return recording
    counts = np.diff(np.flatnonzero(np.diff(times, prepend=np.nan, append=np.nan)))
    # A coarse clock repeats its stamps too, but in order, and many times or unevenly.
    is_mixed = (is_shuffled and rises and falls) or (counts.max() < 4 and counts.min() > 1)
    if is_mixed and len(counts) > 2 and (counts > 1).mean() > 0.2:
        raise InputError(
            f"{recording.place}: times repeat. If the IDs repeat from one person or session to the "
            "next, set the option `group`. If each sensor has rows of its own, pivot the table so "
            f"that each has a column. {NO_CLOCK}"
        )
    return recording


def _evenly_spaced(recording: Recording, window: int | None) -> tuple[Recording, float, float]:
    """Return a recording with its pauses marked, and what ``usual_step`` gives for its clock.

    It is interpolated if its rate changes, or if it is one whole signal and yet has a pause.
    """
    times = np.asarray(recording.times)
    steps = np.diff(times)
    is_pause = PauseFinder(window).find(steps)
    pauses = tuple((np.flatnonzero(is_pause) + 1).tolist())
    step, doubt = usual_step(steps[~is_pause] if pauses else steps)
    recording = recording._replace(times=None, pauses=pauses if window else ())
    pieces = np.array_split(steps, 4) if len(steps) >= 200 else []
    quarters = np.array([np.median(piece[:100_000]) for piece in pieces] or [0])
    if quarters.max() > 1.5 * quarters.min() > 0:
        step = quarters.min()
    elif window or not pauses or np.isnan(step):
        return recording, step, doubt
    if not window and ((steps[is_pause] < 0).any() or steps[is_pause].sum() > np.ptp(times) / 2):
        raise InputError(
            f"{recording.place}: the clock starts again, or pauses for most of the time, after "
            f"sample {pauses[0]}. If it holds several takes, set the option `window` or "
            f"`signal_column`. {NO_CLOCK}"
        )
    note("interpolated over a pause or a change of rate")
    parts = []
    for start, end in recording.stretches():
        own = np.maximum.accumulate(times[start:end])
        check_size(recording.place, np.ptp(own) / step * recording.values.shape[1], "values")
        rows = np.interp(np.arange(own[0], own[-1] + step / 2, step), own, np.arange(start, end))
        before, after = (recording.values[near(rows).astype(int)] for near in (np.floor, np.ceil))
        parts.append((before + rows[:, None] % 1 * (after - before), rows))
    return _joined(recording, parts), step, doubt


def _resampled(recording: Recording, ratio: float) -> Recording:
    check_size(recording.place, recording.values.size / ratio, "values")
    parts = []
    for start, end in recording.stretches():
        values = Resampler(ratio, recording.values.shape[1]).push(recording.values[start:end], True)
        parts.append((values, np.minimum(start + ratio * np.arange(len(values)), end - 1)))
    return _joined(recording, parts)


def _joined(recording: Recording, parts: list[tuple[np.ndarray, np.ndarray]]) -> Recording:
    values, places = map(np.concatenate, zip(*parts, strict=True))
    rows, label = np.round(places).astype(int), recording.label
    origins = np.arange(len(recording.values) + 1) if recording.rows is None else recording.rows
    return recording._replace(
        values=values,
        label=label[rows] if isinstance(label, np.ndarray) else label,
        pauses=tuple(np.cumsum([len(part) for part, _ in parts[:-1]], dtype=int)),
        rows=origins[np.r_[rows, -1]],
    )
