import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from rescore.cli import main

MONTHS = pd.period_range("2001-01", periods=66, freq="M")
OFFERS = np.random.default_rng(0).integers(0, 2, 66)
SEASON = 100 + 20 * np.sin(np.pi * np.arange(66) / 6) + np.arange(66)
TABLE = pd.DataFrame({"month": MONTHS, "visits": SEASON, "sales": 50 + 9 * OFFERS, "offer": OFFERS})


def run(tmp_path, table, flags):
    table.assign(remark="checked").to_csv(tmp_path / "shop.csv", index=False)
    return CliRunner().invoke(main, ["forecast", str(tmp_path / "shop.csv"), *flags.split()])


@pytest.mark.slow
def test_it_prints_dated_forecasts_and_a_backtest_and_draws_them(tmp_path):
    figure = tmp_path / "shop.png"
    result = run(tmp_path, TABLE[:60][::-1], f"--target visits --steps 6 --figure {figure}")
    table = pd.read_csv(io.StringIO(result.stdout))
    assert list(table) == ["month", "forecast", "low", "high"]
    assert table.month[0].startswith("2006-01") and np.allclose(table.forecast, SEASON[60:])
    assert " 12  repeating the last 12 steps" in result.stderr
    assert figure.stat().st_size > 10_000


@pytest.mark.slow
def test_several_targets_use_inputs_from_the_rows_after_their_end(tmp_path):
    table = TABLE.assign(visits=TABLE.visits[:60], sales=TABLE.sales[:60])
    result = run(tmp_path, table, "--target visits --target sales --input offer --steps 6")
    forecasts = pd.read_csv(io.StringIO(result.stdout)).groupby("target").forecast
    for name, forecast in forecasts:
        assert np.allclose(forecast, TABLE[name][60:], atol=0.01)
    assert len(forecasts) == 2


@pytest.mark.parametrize(
    "flags, message",
    [("", "--target"), ("--target sales --input offer", "must go on for 6 rows")],
)
def test_it_asks_for_what_it_lacks(tmp_path, flags, message):
    result = run(tmp_path, TABLE, f"--steps 6 {flags}")
    assert result.exit_code == 1 and message in result.stderr
