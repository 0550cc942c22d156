"""The figures of one sequence task, or of one series at several horizons."""

import pandas as pd
from matplotlib.figure import Figure

from rescore.analysis.tables import Tables
from rescore.figures.marks import BASELINE, choose_scale, curve, looks
from rescore.figures.panels import Panel
from rescore.figures.standings import along_operating_points, ranking
from rescore.figures.style import BLUE, Look, add_legend, new_figure, new_panels, wrapped
from rescore.sequences.tasks import NMSE, SYMBOL_ERROR_RATE, VALID_TIME

_QUANTITIES = {
    NMSE: "test NMSE",
    SYMBOL_ERROR_RATE: "symbol error rate",
    VALID_TIME: "valid Lyapunov times",
}
_MOST_OUTPUTS, _MOST_STEPS = 4, 150
_TARGET: Look = {"color": "#b5b5b5", "linewidth": 1.8}
_RECORDING: Look = {"color": "black", "linestyle": ":"}
_OUTPUT: Look = {"color": BLUE, "linewidth": 0.7}


def draw_errors(tables: Tables, task: str) -> Figure:
    """Plot each contender's test score, in a panel for each metric. Baselines are hollow."""
    rows = _standings(tables)[lambda table: table.task == task]
    metrics = rows.groupby("metric", sort=False)
    figure, panels = new_panels(len(metrics), 0.5, margin=0.15 + 0.22 * len(rows))
    figure.suptitle(wrapped(task, 50), fontsize="medium")
    for axes, (metric, own) in zip(panels, metrics, strict=True):
        own = own.sort_values("effect", ascending=metric != VALID_TIME)
        ranking(axes, own, own.role == "baseline", _QUANTITIES[metric], ".3g")
        choose_scale(axes, "x", own.effect)
    return figure


def draw_outputs(tables: Tables, task: str) -> Figure:
    """Plot the target beside the output of the best reservoirs and of the best baseline."""
    rows = _ranked(tables, task)
    names = [*rows.index[rows.role != "baseline"][:_MOST_OUTPUTS], *_best_baseline(rows).index]
    outputs = tables["predictions"][lambda table: table.task == task].set_index("reservoir")
    figure, panels = new_panels(len(names), 0.9, sharex=True, sharey=True)
    for axes, name in zip(panels, names, strict=True):
        steps, target, output = (
            outputs.loc[name, key][:_MOST_STEPS] for key in ("step", "target", "output")
        )
        axes.plot(steps, target, **_TARGET)
        axes.plot(steps, output, **_OUTPUT)
        axes.set_title(wrapped(name, 52, 1), size=7, pad=2)
    axes.set_xlabel("step")
    figure.supylabel(wrapped(task, 40, 1))
    add_legend(figure, {"target": _TARGET, "output": _OUTPUT})
    return figure


def draw_points(tables: Tables, task: str) -> Figure:
    """Plot a device's error against its operating point, beside that of the best baseline."""
    rows = _ranked(tables, task)
    recorded = _standings(tables)[lambda table: (table.task == task) & (table.role == "recorded")]
    points, quantity = rows.loc[recorded.reservoir.unique()], _QUANTITIES[rows.metric.iloc[0]]
    figure = along_operating_points(points, _best_baseline(rows), quantity)
    choose_scale(figure.axes[0], "y", pd.concat([points, _best_baseline(rows)]).effect)
    return figure


def draw_horizons(tables: Tables, series: str) -> Figure:
    """Plot each contender's error against the number of steps that it predicts ahead."""
    tasks = tables["tasks"][lambda table: table.series == series].set_index("name")
    rows = _standings(tables)[lambda table: table.task.isin(tasks.index)]
    return _curves(rows.assign(x=rows.task.map(tasks.horizon)), "horizon in steps", rows[:0])


def draw_noise(tables: Tables, task: str) -> Figure:
    """Plot each simulated reservoir's error against the noise that is added to its states."""
    rows = tables["noise_errors"].rename(columns={"measurement_noise": "x"})
    return _beside_the_rest(tables, task, rows, "measurement noise, relative to the states")


def draw_sizes(tables: Tables, task: str) -> Figure:
    """Plot each simulated reservoir's error against its number of nodes."""
    rows = tables["size_errors"].rename(columns={"nodes": "x"})
    return _beside_the_rest(tables, task, rows, "nodes")


def _beside_the_rest(tables: Tables, task: str, rows: pd.DataFrame, axis: str) -> Figure:
    """Draw curves beside the levels of the best recording and of the best baseline."""
    ranked = _ranked(tables, task)
    is_shown = (rows.task == task) & (rows.metric == ranked.metric.iloc[0])
    rows = rows[is_shown & rows.reservoir.isin(ranked.index)].rename(columns={"error": "effect"})
    levels = ranked[ranked.role != "simulated"].drop_duplicates("role").sort_values("role")
    return _curves(rows, axis, levels)


def _curves(rows: pd.DataFrame, axis: str, levels: pd.DataFrame) -> Figure:
    shown = looks(rows.reservoir.unique())
    figure = new_figure(2.2 + 0.07 * len(shown))
    axes = figure.subplots()
    for name, own in rows.groupby("reservoir"):
        is_baseline = "role" in own and own.role.iloc[0] == "baseline"
        shown[name] |= {"linestyle": "--" if is_baseline else "-"}
        curve(axes, own, shown[name])
    for (name, row), look in zip(levels.iterrows(), (BASELINE, _RECORDING), strict=False):
        axes.axhline(row.effect, zorder=1, **look)
        shown[name] = look
    Panel("", axis, {str(x): float(x) for x in rows.x}).label_axis(axes)
    choose_scale(axes, "y", pd.concat([rows.effect, levels.effect]))
    axes.set_ylabel(_QUANTITIES[rows.metric.iloc[0]])
    axes.grid(axis="y")
    add_legend(figure, {wrapped(name, 20, 2): look for name, look in shown.items()})
    return figure


def _standings(tables: Tables) -> pd.DataFrame:
    table = tables["standings"]
    return table[table.role != "control"].assign(effect=lambda rows: rows.error)


def _ranked(tables: Tables, task: str) -> pd.DataFrame:
    """Return a task's standings on its first metric, by contender and with the best first."""
    rows = _standings(tables)[lambda table: table.task == task]
    return rows[rows.metric == rows.metric.iloc[0]].sort_values("effect").set_index("reservoir")


def _best_baseline(ranked: pd.DataFrame) -> pd.DataFrame:
    return ranked[ranked.role == "baseline"][:1]
