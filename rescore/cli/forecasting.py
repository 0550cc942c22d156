"""The command `forecast`, which continues the series in a file."""

import sys
from pathlib import Path

import click
import numpy as np

from rescore.cli.flags import EXISTING, NEW, with_series_layout
from rescore.cli.inputs import say
from rescore.cli.scoring import check_figure
from rescore.io.tables import write_csv
from rescore.reading.column_names import listed
from rescore.reading.layout import Layout
from rescore.support.errors import InputError


@click.command()
@click.argument("file", type=EXISTING)
@click.option("--target", multiple=True, help="A column to forecast. Repeat it for several.")
@click.option("--steps", type=click.IntRange(1), required=True, help="How far to forecast.")
@click.option(
    "--input",
    "--inputs",
    "inputs",
    multiple=True,
    help="A column that is known in advance, and so goes on for STEPS rows after the targets end.",
)
@click.option(
    "--level",
    type=click.FloatRange(0, 0.999, min_open=True),
    default=0.9,
    show_default=True,
    help="The share of the future values that should lie between low and high.",
)
@click.option("--figure", type=NEW, help="Draw the forecast in this file (.png, .pdf, .svg).")
@with_series_layout
def forecast(
    file: Path,
    target: tuple[str, ...],
    steps: int,
    inputs: tuple[str, ...],
    level: float,
    figure: Path | None,
    layout: Layout,
) -> None:
    """Forecast the series in FILE, which has a row for each time step, and print it as CSV.

    A backtest says how well a model that has not seen the end of the series forecasts that end.
    """
    from rescore.api import forecasting
    from rescore.reading.sources.series import read_series

    check_figure(figure, file)
    series = read_series(file, layout, [*(target or ["*"]), *inputs])
    outside = series.find(*inputs)
    columns = [index for index in series.find(*(target or ["*"])) if index not in outside]
    names = [series.names[index] for index in columns]
    if not names or (not target and len(names) > 1):
        raise InputError(f"Name a column with --target. There are {listed(series.names)}.")
    say("; ".join([f"Read {file}: {len(series.values)} steps", *series.notes]))

    rows = 1 + np.flatnonzero(~np.isnan(series.values[:, columns]).all(axis=1))[-1]
    values, known = series.values[:rows, columns], series.values[: rows + steps, outside]
    if outside and (given := np.isfinite(known[rows:]).all(axis=1).sum()) < steps:
        raise InputError(
            f"{', '.join(inputs)} must go on for {steps} rows after the last target, but only "
            f"{given} have values. Add rows that leave the target empty, or take fewer --steps."
        )
    result = forecasting.forecast(values, steps, known if outside else None, level)
    say("The forecast is the median of these models:\n  " + "\n  ".join(result.model.chosen_))

    clock = series.clock
    times = clock.after_last(np.arange(1, rows + steps + 1) - clock.rows)
    bands = {"forecast": result.point, "low": result.low, "high": result.high}
    table = [
        {clock.name: time}
        | ({"target": name} if len(names) > 1 else {})
        | {end: float(f"{band[step, column]:.10g}") for end, band in bands.items()}
        for column, name in enumerate(names)
        for step, time in enumerate(clock.text(times[rows:]))
    ]
    write_csv(table, sys.stdout)

    origins, errors = forecasting.backtest(values, steps, known[:rows], clock.seasons)
    if not errors:
        say("The series is too short for a backtest.")
    for column, name in enumerate(names if errors else ()):
        say(f"Mean absolute error of {name} in a backtest, {origins}:")
        say("\n".join(f"  {error[column]:10.4g}  {method}" for method, error in errors.items()))
    if figure:
        from rescore.figures.forecast import draw
        from rescore.figures.style import save_figure

        save_figure(lambda: draw(times, values, names, bands, level), [str(figure)])
