import hashlib

import numpy as np
import pandas as pd
from study import TINY, Study
from waves import waves

from rescore import TimeDelayReservoir


def as_csv(signals, labels):
    return pd.DataFrame(signals[:, :, 0], index=labels).to_csv(header=False).encode()


def own_study(folder, entry):
    return Study.new(folder, TINY).configure(f"{{dataset: mine, datasets: {{mine: {entry}}}}}")


def test_awkward_recordings_run_the_whole_study(tmp_path):
    """Three channels in real units, unequal lengths, gaps, odd labels and a class of one."""
    signals, _ = waves(channels=3)
    signals[:, 4, 1] = np.nan
    lines = ["@classLabel true", "@data"]
    for number, signal in enumerate(1000 * signals):
        label = ["$\\bad{$", "A", "a"][number // 12] if number else "lone"
        channels = [",".join(map(str, channel[: 33 + number % 4])) for channel in signal.T]
        lines.append(":".join([*channels, label]))
    study = own_study(tmp_path, "{path: 'my {data}.ts'}")
    (tmp_path / "my {data}.ts").write_text("\n".join(lines))

    study.run()
    assert "36 signals, 3 channels, lengths 33-36" in study.output
    assert "Ranks are clipped to 1" in study.output
    assert study.table("accuracy", "mine").accuracy.max() == 1
    assert study.table("improved", "mine").values.tolist() == [["signal", 0, 1]]
    assert "USPS" not in (tmp_path / "results/mine/summary.md").read_text()


def test_a_download_with_a_given_split_and_an_edited_file(tmp_path, server):
    server.files["/train.csv"] = body = as_csv(*waves())
    remote = f"{{url: '{server.url}/train.csv', sha256: '{hashlib.sha256(body).hexdigest()}'}}"
    study = own_study(tmp_path, f"{{train: {remote}, test: test.csv}}")
    signals, labels = waves(seed=1)
    (tmp_path / "test.csv").write_bytes(as_csv(signals, labels))

    study.run("results/mine/accuracy.csv")
    assert study.table("accuracy", "mine").accuracy.min() > 0.9
    (tmp_path / "test.csv").write_bytes(as_csv(signals, np.roll(labels, 12)))
    assert study.run("results/mine/accuracy.csv")["generate_states"] == 2
    assert study.table("accuracy", "mine").accuracy.max() < 0.1
    assert server.requests == ["/train.csv"]


def test_recorded_states_get_both_readouts_and_the_separation(tmp_path):
    signals, labels = waves()
    study = own_study(tmp_path, "{path: states.npz, recorded_states: true}")
    np.savez(tmp_path / "states.npz", X=TimeDelayReservoir.random(9).states(signals), y=labels)
    study.run()
    accuracy = study.table("accuracy", "mine")
    assert accuracy.groupby(["reservoir", "nodes", "classifier"]).accuracy.max().to_dict() == {
        ("recorded", 9, "ridge"): 1,
        ("recorded", 9, "subspace"): 1,
    }
    assert (study.table("separation", "mine").separation > 0).all()
