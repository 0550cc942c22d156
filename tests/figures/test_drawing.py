import warnings

import numpy as np
import pytest
from simulated import FACTS, RIDGE, SUBSPACE, grid, judged, simulate, with_separation

from rescore.analysis.tables import frame
from rescore.figures import samples, style
from rescore.figures.panels import panels_of
from rescore.figures.style import notice, save_figure
from rescore.report.catalogue import draw_figures

MARKUP = r"# <b>$\x$|*a*_b_[c](d)`e`&amp;"


@pytest.fixture(scope="module")
def odd_study():
    """Settings of every type, a single cell, many classes, and markup in every name."""
    cells = [{"reservoir": MARKUP, "nodes": 5, "alpha": 1, MARKUP: v} for v in (MARKUP, None, [1])]
    cells.append({"reservoir": "my_chip", "nodes": 4, "alpha": None})
    readouts = [RIDGE, SUBSPACE, {"classifier": "ridge", "features": "pooled"}]
    names = [f"{MARKUP}{index}" for index in range(40)]
    tables = simulate(lambda **_: 0.8, cells, readouts, trials=2, names=names)
    tables["capacity"] = frame(cell | {"trial": 0, "capacity": 3.0} for cell in cells)
    tables["best"] = tables["validation"][:1].assign(accuracy=0.81234)
    return judged(with_separation(tables, lambda **_: 1))


def test_every_figure_is_drawn_for_an_odd_study(odd_study, tmp_path):
    names = [
        "standings",
        "verdicts",
        "accuracy",
        "ranks",
        "confusion",
        "separation",
        "capacity",
        "bounds",
        "settings",
    ]
    with warnings.catch_warnings(action="error"):
        draw_figures(odd_study, FACTS, [tmp_path / f"{name}.svg" for name in names])
    assert 'width="244.8pt"' in (tmp_path / "accuracy.svg").read_text()  # one column
    assert "my_chip" in (tmp_path / "capacity.svg").read_text()
    assert "no curves to show" in (tmp_path / "bounds.svg").read_text()


def test_panels_follow_what_was_swept():
    leaky = [
        {"reservoir": "leaky", "nodes": 9, "alpha": 1, "leak": leak, "mask": mask}
        for leak in (0.1, 0.5, 1)
        for mask in "ab"
    ]
    cells = [*grid(nodes=[10]), *leaky, *grid(["x", "y"], [5], [1])]
    panels = panels_of(frame(cell | {"trial": 0} for cell in cells))
    assert [(panel.title, panel.axis, list(panel.values.values())) for panel in panels] == [
        ("ESN", "α", [0.2, 0.5, 0.8]),
        ("leaky\nmask = a", "leak", [0.1, 0.5, 1]),
        ("leaky\nmask = b", "leak", [0.1, 0.5, 1]),
        ("", "", ["x", "y"]),
    ]


def test_a_script_that_no_font_has_warns_once(tmp_path, monkeypatch):
    monkeypatch.setattr(style.font_manager, "findSystemFonts", list)
    with pytest.warns(UserWarning, match="characters 歩行, so a.png shows boxes") as caught:
        save_figure(lambda: notice("ходьба 歩行"), [tmp_path / "a.png"])
    assert len(caught) == 1


def test_an_installed_font_fills_in(tmp_path, monkeypatch):
    other = style.font_manager.findfont("STIXGeneral")
    monkeypatch.setattr(style.font_manager, "findSystemFonts", lambda: [other])
    with warnings.catch_warnings(action="error"):
        save_figure(lambda: notice("の"), [tmp_path / "a.pdf"])
    assert b"STIXGeneral" in (tmp_path / "a.pdf").read_bytes()


@pytest.mark.parametrize("image_shape", [None, (2, 3)])
def test_the_samples_get_a_panel_for_each_class(image_shape):
    signals, names = np.random.default_rng(0).random((26, 6, 1)), list("abcdefghijklm")
    figure = samples.draw(signals, np.arange(26) % 13, names, image_shape, by_columns=False)
    assert [axes.get_title() for axes in figure.axes] == names
