"""The .ts format of the UCR and UEA archives, in which colons separate a signal's channels.

This parser is written by hand because the libraries that read the format, aeon and sktime, are
each larger than rescore.
"""

import re
from pathlib import Path

import numpy as np

from rescore.reading.cells import filled, number
from rescore.reading.layout import Layout
from rescore.reading.parsed import Table, check_size
from rescore.reading.parsers.text import Line, data_section
from rescore.reading.stamps import stamp_formats, to_seconds
from rescore.support.errors import InputError

_PAIR = re.compile(r"\(([^()]*),([^(),]*)\)")  # (time stamp,value)
_COLON = re.compile(r":(?![^()]*\))")  # A colon outside brackets.

Tags = dict[str, list[str]]  # The words that follow each @tag of the header, in lower case.


def parse(path: Path, layout: Layout) -> Table:
    """Parse a .ts file into a table with one signal for each line, and a column of labels."""
    head, body = data_section(path, ("#", "%"))
    tags = {words[0]: words[1:] for line in head if (words := line.text.lower().split())}
    if _is_true(tags, "@targetlabel"):
        raise InputError(f"{path}: regression targets ('@targetLabel true') are not supported.")
    if not {"@classlabel", "@targetlabel"} & tags.keys():
        raise InputError(f"{path}: the line '@classLabel true' or '@classLabel false' is missing.")
    rows, signals, times = [], [], []
    for line in body:
        text, last_field = _without_last_field(line, tags)
        if _is_true(tags, "@timestamps"):
            stamps, channels = _aligned(line, _COLON.split(text))
            times.append(stamps)
        else:
            channels = [filled(channel.split(",")) for channel in text.split(":")]
        _check_shape(line, channels, tags)
        rows.append((line.number, [last_field]))
        signals.append(line.signal(channels, layout.markers))
    return Table.of_rows(path, rows, [], types=["nominal"], signals=signals, times=times)


def _is_true(tags: Tags, name: str) -> bool:
    return tags.get(name, [])[:1] == ["true"]


def _without_last_field(line: Line, tags: Tags) -> tuple[str, str]:
    if not _is_true(tags, "@classlabel"):
        return line.text.rstrip().removesuffix(":"), ""  # aeon ends every channel with a colon.
    text, _, field = (part.strip() for part in line.text.rpartition(":"))
    if field in ("", "?", "nan", "NaN"):
        return text, ""
    # A line that was cut short ends in values, which must not pass for a class.
    declared = tags["@classlabel"][1:]
    is_listed = field.lower() in declared or number(field) in set(map(number, declared)) - {None}
    if declared and not is_listed:
        raise line.error(f"the label {field[:40]!r} is not listed after @classLabel.")
    return text, field


def _check_shape(line: Line, channels: list[list[str]], tags: Tags) -> None:
    length = tags.get("@serieslength", [])[:1]
    if length and _is_true(tags, "@equallength") and not _is_true(tags, "@timestamps"):
        for count in map(len, channels):
            if count and [str(count)] != length:
                raise line.error(f"{count} values, but @seriesLength is {length[0]}.")
    dimensions = tags.get("@dimensions", tags.get("@dimension", []))[:1]
    if dimensions and dimensions != [str(len(channels))]:
        raise line.error(f"{len(channels)} channels, but @dimensions is {dimensions[0]}.")


def _aligned(line: Line, texts: list[str]) -> tuple[np.ndarray, list[list[str]]]:
    """Return all times of a signal's (time stamp,value) pairs, and each channel's cells at them."""
    channels = []
    for text in texts:
        if rest := _PAIR.sub("", text).strip(", \t?"):
            raise line.error(f"expected pairs of (time stamp,value), but found {rest[:40]!r}.")
        pairs = _PAIR.findall(text)
        stamps = _seconds(line, [stamp.strip() for stamp, _ in pairs]) if pairs else []
        channels.append({time: value for time, (_, value) in zip(stamps, pairs, strict=True)})
        if len(channels[-1]) < len(pairs):
            raise line.error("a time stamp occurs twice in one channel.")
    times = sorted(set().union(*channels))
    check_size(line.place, len(times) * len(channels), "values")
    return np.array(times), [[channel.get(time, "?") for time in times] for channel in channels]


def _seconds(line: Line, stamps: list[str]) -> list[float]:
    formats = stamp_formats(stamps[0])
    if number(stamps[0]) is None and len(formats) == 1:
        times = to_seconds(stamps, formats[0])
    else:
        times = np.array(list(map(number, stamps)), float)
    if not np.isfinite(times).all():
        stamp = stamps[np.isfinite(times).argmin()][:40]
        raise line.error(f"the time stamp {stamp!r} is no number, nor like 2024-01-31 23:59:59.")
    return times.tolist()
