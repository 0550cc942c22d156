from pathlib import Path

import numpy as np
import pandas as pd
from commands import rescore, succeeding, table, write
from waves import waves

RELEASED = Path(__file__).parents[1] / "models/tdr_subspace-1.model"


def test_atypical_signals_lose_their_label_and_nothing_else():
    write("train.csv", *waves(per_class=20))
    noise = np.random.default_rng(0).normal(0, 0.7, (3, 36, 1))
    write("new.csv", np.concatenate([waves(per_class=1, seed=1)[0], noise]))
    succeeding("fit train.csv -o model")
    plain, result = (
        succeeding("predict model new.csv"),
        succeeding("predict model new.csv --reject 0.02"),
    )
    assert table(result).label.fillna("").tolist() == ["slow", "Slow", "fast", "", "", ""]
    assert table(result).drop(columns="label").equals(table(plain).drop(columns="label"))
    assert "Rejected 3 of 6" in result.stderr and "too small" not in result.stderr


def test_a_training_set_too_small_for_the_threshold_says_so():
    succeeding("fit test.csv -o model")
    result = rescore("predict model new.csv --reject 0.05")
    assert result.exit_code == 1 and "too small for --reject 0.05" in result.stderr


def test_a_model_of_format_1_predicts_and_asks_once_for_a_new_fit():
    np.savez("new.npz", X=waves(per_class=1, channels=2)[0])
    result = succeeding(f"predict '{RELEASED}' new.npz")
    assert table(result).margin.notna().all() and result.stderr.count("new fit") == 1
    assert table(result)[["probability", "typicality"]].isna().all(axis=None)
    refused = rescore(f"predict '{RELEASED}' new.npz --reject 0.05")
    assert refused.exit_code == 1 and "new fit" in refused.stderr and refused.stdout == ""


def test_each_window_gets_a_row_with_its_file_and_first_sample():
    signals, labels = waves()
    stream = pd.DataFrame({"x": signals.ravel(), "label": np.repeat(labels, 36)})
    stream.to_csv("train.csv", index=False)
    stream[["x"]][11 * 36 : 13 * 36 + 5].to_csv("=new.csv", index=False)
    succeeding("fit train.csv -o model --window 36 --readout subspace")
    predicted = table(succeeding("predict model =new.csv")).iloc[:, [0, 1, 5, 6]]
    assert predicted.to_dict("list") == {
        "signal": [1, 2],
        "label": ["slow", "Slow"],
        "file": ["'=new.csv"] * 2,
        "first_sample": [0, 36],
    }


def test_labels_stay_as_written_and_stay_text():
    write("train.csv", waves()[0], np.repeat(["007", "=1+1", "a,b"], 12))
    succeeding("fit train.csv -o model --readout subspace")
    assert table(succeeding("predict model new.csv")).label[::2].tolist() == ["007", "'=1+1", "a,b"]


def test_a_prediction_names_its_group_and_its_id():
    signals, labels = waves(per_class=2)
    rows = pd.DataFrame(signals[..., 0]).add_prefix("t").assign(id=[1, 2] * 3, who=list("ppqqrr"))
    rows.assign(label=labels).to_csv("rows.csv", index=False)
    rows.melt(["id", "who"]).drop(columns="variable").to_csv("long.csv", index=False)
    succeeding("fit rows.csv -o model --group who --reservoir none")
    for data, name in [("rows.csv", "id"), ("long.csv --signal-column id", "signal")]:
        predicted = table(succeeding(f"predict model {data}"))
        assert predicted[[name, "group"]].values.tolist() == rows[["id", "who"]].values.tolist()
