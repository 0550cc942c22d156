"""Read the files that an entry under ``tasks`` names, and make its task."""

import contextlib
from pathlib import Path

import numpy as np

from rescore.io.tables import Row
from rescore.reading.layout import Layout
from rescore.reading.recordings.series import TimeSeries
from rescore.reading.sources.series import read_series
from rescore.sequences.recordings import OwnTask, Recording
from rescore.sequences.tasks import TaskData
from rescore.study.tasks.entries import Series
from rescore.support.errors import InputError


def read_task(series: Series, paths: list[str]) -> tuple[TaskData, Row]:
    """Return the data of a user's task, and the facts about it that a summary states.

    ``paths`` are the local copies of ``series.files``.
    """
    main, layout, (horizon,) = Path(paths[0]), Layout(**series.layout), series.horizons
    path_of: dict[object, Path] = dict(zip(series.files, map(Path, paths), strict=True))
    targets = [series.target] if series.target else []
    points = [(name, path_of.get(x.path, main), x) for name, x in series.points.items()]
    beside = [point.states or ["*"] for _, path, point in points if path == main]
    wanted = [*targets, *(series.inputs or ["*"]), *(name for names in beside for name in names)]
    table = read_series(main, layout, wanted)
    target = table.find(*targets)
    others = [column for column in range(len(table.names)) if horizon or column not in target]
    inputs = table.find(*series.inputs) if series.inputs else others
    if len(target) > 1 or not inputs:
        raise InputError(f"{main}: `target` must be one column, and the task needs an input.")
    input_names = [table.names[column] for column in inputs]
    given = {table.names[column] for column in (*inputs, *target)}

    recordings, notes = {}, []
    for name, path, point in points:
        columns = point.states or ["*"]
        own = table if path == main else _played_alike(path, layout, columns, table, input_names[0])
        # Without a header, another file's column numbers say nothing about what was played.
        left_out = given if own is table else {each for each in given if not each.isdigit()}
        nodes = [column for column in own.find(*columns) if own.names[column] not in left_out]
        names = [own.names[column] for column in nodes]
        recordings[name] = Recording(own.values[:, nodes], names, point.shift)
        shown = ", ".join(names if len(names) <= 20 else [*names[:5], "...", *names[-5:]])
        notes.append(f"The states of {name} are {len(names)} columns of {path.name}: {shown}.")

    task = OwnTask(table.values[:, inputs], horizon, recordings, series.input_noise, notes)
    try:
        if series.task:
            data = task.with_made_target(series.task, series.order, series.delay)
        else:
            data = task.with_target(table.values[:, target[0]], table.clock.seasons)
    except InputError as error:
        raise InputError(f"{main}: {error}") from None
    if table.notes:
        notes.append(f"On reading {main.name}: {'; '.join(table.notes)}.")
    return data, {
        "series": series.name,
        "target": table.names[(target or inputs)[0]] if target or horizon else series.task,
        "inputs": input_names,
        "operating_points": {name: states.shape[1] for name, states in data.recordings.items()},
        "notes": notes,
    }


def _played_alike(
    path: Path, layout: Layout, columns: list[str], main: TimeSeries, played: str
) -> TimeSeries:
    """Read an operating point's own file. If it holds the played column too, the two must agree."""
    table = None
    with contextlib.suppress(InputError):
        table = None if played.isdigit() else read_series(path, layout, [played, *columns])
    if table is None:
        return read_series(path, layout, columns)
    if len(table.values) == len(main.values):
        pair = np.column_stack([each.values[:, each.find(played)[0]] for each in (table, main)])
        if not np.corrcoef(pair[~np.isnan(pair).any(axis=1)].T)[0, 1] > 0.995:
            raise InputError(
                f"{path}: its column {played!r} is not the task's input, at any gain and offset. "
                "Operating points are compared on one input, so give this one a task of its own."
            )
    return table
