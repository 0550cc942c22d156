"""A figure shows the numbers of the tables, and compares like with like."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from simulated import FACTS, RIDGE, SUBSPACE, grid, judged, simulate

from rescore.analysis.facts import RAW
from rescore.figures import confusion, overview, settings, standings
from rescore.figures.marks import FILLED, bars
from rescore.paper.figures.grids import draw_accuracy

POINTS = ["12mA", "9.5mA", "30mA"]
DEVICE = replace(FACTS, kinds=dict.fromkeys(POINTS, "recorded"), own_reservoirs=POINTS)
RIDGE_ON_NORMS = {"classifier": "ridge", "features": "norms", "norm": "plain"}


def row_of(tables, reservoir):
    return tables["standings"].set_index("reservoir").loc[reservoir]


@pytest.fixture(scope="module")
def device():
    """The readout makes all the difference, and the device none."""
    cells = [{"reservoir": name, "nodes": None, "alpha": None} for name in POINTS]
    truth = {"ridge": 0.97, "subspace": 0.7}
    readouts = [RIDGE_ON_NORMS, SUBSPACE]
    tables = simulate(
        lambda classifier, **_: truth[classifier], cells, readouts, raw_readouts=readouts
    )
    return judged(tables, DEVICE)


def test_the_standings_figure_shows_the_table(device):
    (axes,), table = standings.draw(device, DEVICE).axes, device["standings"]
    assert [label.get_text() for label in axes.get_yticklabels()] == list(table.reservoir)
    assert [line.get_xdata()[0] for line in axes.lines] == list(table.accuracy)
    ends = [bar.get_segments()[0][:, 0] for bar in axes.collections]
    assert np.array_equal(ends, table[["low", "high"]])


def test_a_device_is_drawn_against_its_operating_point_and_the_tables_raw_input(device):
    points, raw, *_ = standings.draw_operating_points(device, DEVICE).axes[0].lines
    assert list(points.get_xdata()) == [9.5, 12, 30]
    assert list(points.get_ydata()) == [
        row_of(device, x).accuracy for x in ("9.5mA", "12mA", "30mA")
    ]
    assert raw.get_ydata()[0] == row_of(device, RAW).accuracy > 94


def test_each_readout_stands_beside_the_raw_input_with_that_readout(device):
    figure = standings.draw_readouts(device, DEVICE)
    (axes,) = figure.axes
    ours, raw, _ = axes.lines
    assert np.allclose(np.round(ours.get_ydata()), np.round(raw.get_ydata()))
    assert np.allclose(ours.get_xdata(), raw.get_xdata(), atol=9)
    assert max(raw.get_xdata()) == pytest.approx(row_of(device, RAW).accuracy)
    assert np.isclose(max(ours.get_xdata()), device["standings"].accuracy).any()
    assert len(figure.legends[0].texts) == 3


@pytest.mark.parametrize("ridge, has_line", [(0.6, True), (0.97, False)])
def test_ridge_is_never_drawn_above_a_baseline_that_used_another_readout(ridge, has_line):
    truth = {"ridge": ridge, "subspace": 0.8}
    tables = simulate(lambda classifier, **_: truth[classifier], grid(nodes=[10]))
    labels = [text.get_text() for text in draw_accuracy(tables, FACTS).legends[0].texts]
    assert any(RAW in label for label in labels) == has_line


def test_the_accuracy_figure_shows_the_computed_interval():
    tables = judged(simulate(lambda **_: 0.8, grid(nodes=[5], alphas=[1]), [RIDGE]))
    (bars,) = draw_accuracy(tables, FACTS).axes[0].collections
    ends = tables["standings"].iloc[0][["low", "high"]]
    assert bars.get_segments()[0][:, 1] == pytest.approx(list(ends))


def test_a_confusion_matrix_shows_its_counts():
    tables = simulate(lambda **_: 0.8, grid(nodes=[5], alphas=[1]), [SUBSPACE], trials=2)
    axes = confusion.draw(tables, FACTS).axes[0]
    counts = np.sum(list(tables["confusion"].counts), axis=0)
    assert {text.get_position()[::-1]: int(text.get_text()) for text in axes.texts} == dict(
        np.ndenumerate(counts)
    )


def misled_by_validation(cells):
    """Validation prefers N = 10 and alpha = 0.2, and the test signals prefer a large alpha."""
    tables = simulate(lambda alpha, **_: alpha, cells, [SUBSPACE])
    rows = tables["validation"]
    rows["validation"] = 1 - rows.alpha.fillna(0) - rows.nodes.fillna(0) / 1000
    return judged(tables)


def test_one_setting_gets_a_line_with_its_band_and_the_choice_of_validation():
    tables = misled_by_validation(grid(nodes=[10]))
    (axes,) = settings.draw(tables, FACTS).axes
    line, choice = axes.lines
    assert list(line.get_xdata()) == [0.2, 0.5, 0.8] and len(axes.collections) == 1
    assert choice.get_xydata()[0] == pytest.approx([0.2, row_of(tables, "esn").accuracy])


def test_two_settings_get_a_heat_map_with_the_choice_of_validation():
    tables = misled_by_validation(grid())
    (axes,) = settings.draw(tables, FACTS).axes
    (box,), (x, y) = axes.patches, (0, 1)
    assert box.get_xy() == (x, y)
    assert axes.get_xticklabels()[x].get_text() == "0.2"
    assert axes.get_yticklabels()[y].get_text() == "10"
    assert axes.collections[0].get_array()[y, x] == pytest.approx(row_of(tables, "esn").accuracy)


@pytest.mark.parametrize(
    "firm, spans",
    [
        ([], [(0, 3)]),
        (["ac", "ad", "bd"], [(0, 1), (1, 2), (2, 3)]),
        (["ab", "ac", "ad"], [(1, 3)]),
        (["ab"], [(1, 3)]),
        (["bc"], [(0, 1), (2, 3)]),
        (["ab", "ac", "ad", "bc", "bd", "cd"], []),
    ],
)
def test_no_bar_joins_a_pair_with_a_firm_verdict(firm, spans):
    names = ["ab", "ac", "ad", "bc", "bd", "cd"]
    pairs = pd.DataFrame(
        {"first": a, "second": b, "verdict": "better" if a + b in firm else "undecided"}
        for a, b in names
    )
    assert overview.undecided_spans(list("abcd"), pairs) == spans
    ranks = pd.DataFrame({"reservoir": list("abcd"), "mean_rank": [1, 2, 3, 4], "datasets": 7})
    (axes,) = overview.draw_ranks({"mean_ranks": ranks, "pairs": pairs}, None).axes
    assert len(axes.lines) == 4 + len(spans)


def test_an_interval_with_one_end_is_not_drawn_as_if_it_ended_at_the_effect():
    axes = Figure().subplots()
    table = pd.DataFrame({"effect": [2, 2], "low": [-np.inf, 1], "high": [5, 5]})
    bars(axes, table, [0, 1], FILLED)
    assert [list(bar[:, 0]) for bar in axes.collections[0].get_segments()] == [[2, 2], [1, 5]]
