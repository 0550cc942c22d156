"""Turn a user's time series into a sequence task: predicting one column at every time step."""

from pathlib import Path

import numpy as np
from pydantic import SecretStr

from rescore.io.tables import Row
from rescore.reading.layout import Layout
from rescore.reading.sources.series import read_series
from rescore.sequences.tasks import Task, TaskData
from rescore.study.config.data_files import checksums, fetched, fingerprint, local_paths
from rescore.study.plan.tasks import Series
from rescore.study.runtime.job import log
from rescore.support.errors import InputError


def load_series(
    entry: Row, url: SecretStr | None, data_dir: str, planned_fingerprint: str
) -> tuple[TaskData, Row]:
    """Read the time series that a config entry under ``tasks`` names, as a prediction task.

    Return the task's data, and facts for the summary such as its target and inputs. ``url`` is the
    entry's URL with any password. ``planned_fingerprint`` is the digest that the local file had
    when the run was planned; a file that has changed since is an error.
    """
    series = Series(**entry)
    (path,) = fetched([series.files[0].model_copy(update={"url": url})], Path(data_dir))
    names, values, notes = read_series(Path(path), Layout(**series.layout))
    if fingerprint(checksums(local_paths(series), series.layout)) != planned_fingerprint:
        raise InputError(f"{path} changed while it was read. Run again.")
    names = names or [str(number) for number in range(1, values.shape[1] + 1)]
    try:
        data, facts = series_task(series, names, values)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    read = f"{path}: {len(values):,} steps; the inputs are {', '.join(facts['inputs'])}"
    log.warning("; ".join([read, *notes]))
    return data, facts | {"is_generated": False, "checksums": checksums([path], series.layout)}


def series_task(series: Series, names: list[str], values: np.ndarray) -> tuple[TaskData, Row]:
    """Build the task of predicting a series' target column ``series.horizon`` steps ahead.

    ``values`` is (time, columns), and ``names`` names the columns. Return the data, split for
    training, validation and test, and a record of the target, the horizon and the inputs.
    """
    target = _column(series.target, names)
    inputs = _input_columns(series, names, target)
    used = [*inputs, target]
    if (gaps := np.argwhere(np.isnan(values[:, used]))).size:
        step, column = gaps[0]
        raise InputError(
            f"The column {names[used[column]]!r} has no value at time step {step + 1}. A sequence "
            "task needs every step, so fill the gaps or leave that column out of `inputs`."
        )
    later = values[series.horizon :, [target]]
    example = values[: len(later), inputs], later
    facts = {"target": names[target], "horizon": series.horizon}
    data = TaskData.split_by_shares(Task(horizon=series.horizon), example)
    return data, facts | {"inputs": [names[column] for column in inputs]}


def _input_columns(series: Series, names: list[str], target: int) -> list[int]:
    """Return the positions of a series' input columns: those that the config lists, or else all.

    With a horizon of 0, the target column cannot be an input.
    """
    if series.inputs is None:
        inputs = [column for column in range(len(names)) if series.horizon or column != target]
    else:
        inputs = [_column(name, names) for name in series.inputs]
    if not inputs or (series.horizon == 0 and target in inputs):
        raise InputError(
            "The task needs at least one input, and with a `horizon` of 0 the target cannot be one."
        )
    return inputs


def _column(wanted: str, names: list[str]) -> int:
    """Return the position of a column's name. Letter case counts only to tell two names apart."""
    if wanted in names:
        return names.index(wanted)
    alike = [place for place, name in enumerate(names) if name.lower() == wanted.strip().lower()]
    if len(alike) != 1:
        raise InputError(f"No column of numbers is named {wanted!r}. There are {', '.join(names)}.")
    return alike[0]
