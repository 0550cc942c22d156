import hashlib
import shutil

import numpy as np
import pandas as pd
import pytest
from checkout import TINY, Study
from waves import waves

from rescore import ReservoirClassifier, TimeDelayReservoir

SEVERAL = """
dataset: [awkward, lab]
datasets:
  awkward:
    path: 'my {data}.ts'
    reservoirs:
      tuned:
        {kind: tdr, nodes: 6, alphas: {low: 0.1, high: 1}, mask: designed, readout: subspace,
         search: 2, mask_search: 3}
  lab:
    path: inputs.npz
    reservoirs: {leaky: null}
    operating_points: {driven: driven.npz}
esn: null
tdr: null
reservoirs:
  leaky: {kind: esn, nodes: [8], alphas: [2], radius: 0.5, leak: [0.5, 1], bidirectional: true}
  ring: {kind: "mine:PhaseRing", nodes: [8], alphas: [0.5], phase: [0.6]}
"""


def as_csv(signals, labels):
    return pd.DataFrame(signals[:, :, 0], index=labels).to_csv(header=False).encode()


def own_study(folder, entry):
    return Study.new(folder, TINY).configure(f"{{dataset: mine, datasets: {{mine: {entry}}}}}")


@pytest.fixture(scope="module")
def several(tmp_path_factory):
    """A lab, and three channels in real units with unequal lengths, gaps and a class of one."""
    study = Study.new(folder := tmp_path_factory.mktemp("several"), SEVERAL)
    shutil.copy(folder / "workflow/examples/ring.py", folder / "mine.py")
    signals, _ = waves(channels=3)
    signals[:, 4, 1] = np.nan
    lines = ["@classLabel true", "@data"]
    for number, signal in enumerate(1000 * signals):
        label = ["$\\bad{$", "A", "a"][number // 12] if number else "lone"
        channels = [",".join(map(str, channel[: 33 + number % 4])) for channel in signal.T]
        lines.append(":".join([*channels, label]))
    (folder / "my {data}.ts").write_text("\n".join(lines))
    signals, labels = waves()
    np.savez(folder / "inputs.npz", X=signals, y=labels)
    np.savez(folder / "driven.npz", X=TimeDelayReservoir.random(9).states(signals), y=labels)
    study.run("all", "results/lab/capacity.csv")
    return study


def test_awkward_recordings_run_the_whole_study(several):
    assert "36 signals, 3 channels, lengths 33-36" in several.output
    assert "Ranks are clipped to 8" in several.output
    accuracy, improved = several.table("accuracy", "awkward"), several.table("improved", "awkward")
    assert accuracy.accuracy.max() == 1 and set(accuracy.leak.dropna()) == {0.5, 1}
    assert improved.values[:, :3].tolist() == [["signal", 0, 1], ["signal_subspace", 0, 1]]
    assert set(several.table("bounds", "awkward").leak.dropna()) == {1}
    assert "USPS" not in (several.folder / "results/awkward/summary.md").read_text()


def test_a_search_reports_its_choices_and_a_designed_mask_its_gain(several):
    search, gains = several.table("search", "awkward"), several.table("mask_gains", "awkward")
    controls = ["best random mask", "one random mask"]
    assert list(search.reservoir) == ["tuned", *(f"tuned ({name})" for name in controls)]
    assert list(search.tried) == [5, 5, 2] and search.alpha.nunique() == 1
    assert len(several.table("search_attempts", "awkward")) == 12
    accuracy = several.table("standings", "awkward").set_index("reservoir").accuracy
    assert list(gains.against) == controls and (gains.low < gains.gain).all()
    expected = [accuracy["tuned"] - accuracy[f"tuned ({name})"] for name in controls]
    assert list(gains.gain) == pytest.approx(expected, abs=1e-3)
    assert search.mask_file[0] in (several.folder / "results/awkward/summary.md").read_text()


def test_a_new_budget_reruns_only_the_search_and_a_tuned_model_can_win(several, tmp_path):
    study, results = several.copy(tmp_path / "study"), tmp_path / "study/results/awkward"
    chosen = study.table("search", "awkward").iloc[0]
    study.configure("datasets: {awkward: {reservoirs: {tuned: {mask_search: 4}}}}")
    study.configure("{dataset: awkward, reservoirs: {leaky: null, ring: null}}")
    jobs = study.run("results/awkward/best.model", "masks")
    assert jobs["tune_cell"] == jobs["generate_states"] == jobs["classify_subspace"] == 2

    model = ReservoirClassifier.load(results / "best.model")
    mask = pd.read_csv(results / chosen.mask_file)
    assert model.alpha == chosen.alpha and mask.shape == (5, 3)
    np.testing.assert_array_equal(model.mask, mask)


def test_a_lab_gets_every_feature_and_readout_beside_its_inputs(several):
    best = several.table("accuracy", "lab").groupby(["reservoir", "features", "classifier"])
    best = best.accuracy.max()
    assert (
        len(best["driven"]) == len(best["raw input"]) == 16 and best["driven", "states"].min() == 1
    )
    assert list(several.table("capacity", "lab").reservoir) == ["ring"]


def test_the_overview_sets_the_data_sets_side_by_side(several):
    overview = several.table("accuracy", "overview").set_index(["dataset", "reservoir"]).accuracy
    standings = several.table("standings", "lab").set_index("reservoir").accuracy
    assert overview["lab"].to_dict() == standings.to_dict()
    assert set(several.table("pairs", "overview").verdict) == {"undecided"}
    assert "results/overview/summary.md" in several.output


def test_an_edit_of_a_users_module_reruns_its_cells_and_nothing_else(several, tmp_path):
    study = several.copy(tmp_path / "study")
    study.edit("mine.py", "0.8 * np", "0.5 * np")
    jobs = study.run("results/awkward/accuracy.csv")
    cell = ("generate_states", "classify_ridge", "classify_subspace")
    assert jobs == dict.fromkeys([*cell, "record_provenance", "collect_accuracy"], 1)
    assert not (study.folder / "results/overview/summary.md").exists()


def test_a_redefined_data_set_keeps_no_table_of_the_old_one(several, tmp_path):
    study = several.copy(tmp_path / "study")
    (study.folder / "results/awkward/notes.csv").touch()
    study.configure("datasets: {awkward: {path: driven.npz, recorded_states: true}}")
    study.run("results/awkward/accuracy.csv", "results/awkward/separation.csv")
    tables = {path.stem for path in study.folder.glob("results/awkward/*.csv")}
    assert tables == {"accuracy", "separation", "notes"}
    assert not list(study.folder.glob("results/awkward/masks/*"))
    accuracy = study.table("accuracy", "awkward")
    assert accuracy.groupby(["reservoir", "nodes", "classifier"]).accuracy.max().to_dict() == {
        ("recorded", 9, "discriminant"): 1,
        ("recorded", 9, "ordinary_ridge"): 1,
        ("recorded", 9, "ridge"): 1,
        ("recorded", 9, "subspace"): 1,
    }
    assert (study.table("separation", "awkward").separation > 0).all()
    study.run("--config", "dataset=awkward")  # States with no inputs get a whole study too.
    assert (study.folder / "results/awkward/summary.md").exists()


def test_a_download_with_a_given_split_and_an_edited_file(tmp_path, server):
    server.files["/train.csv"] = body = as_csv(*waves())
    url, sha = server.url.replace("//", "//me:hunter2@"), hashlib.sha256(body).hexdigest()
    entry = f"{{train: {{url: '{url}/train.csv', sha256: '{sha}'}}, test: test.csv, tdr: null}}"
    study, results = own_study(tmp_path, entry), tmp_path / "results/mine"
    (tmp_path / "test.csv").write_bytes(b"\0 which a dry run must not read")
    assert study.planned()["generate_states"] == 1 and not server.requests

    signals, labels = waves(seed=1)
    (tmp_path / "test.csv").write_bytes(as_csv(signals, labels))
    targets = [f"results/mine/{name}" for name in ("accuracy.csv", "validation.csv", "best.model")]
    study.run(*targets, "--config", f"datasets={{mine: {entry}}}")
    assert study.table("accuracy", "mine").accuracy.min() > 0.9
    written = [*tmp_path.glob("results/**/*"), *tmp_path.glob(".snakemake/**/*")]
    assert not [path for path in written if path.is_file() and b"hunter2" in path.read_bytes()]
    assert "hunter2" not in study.output and server.requests == ["/train.csv"]
    validation = study.table("validation", "mine")

    # With wrong test labels the scores fall, and what chooses the model stays as it was.
    (tmp_path / "test.csv").write_bytes(edited := as_csv(signals, np.roll(labels, 12)))
    assert study.run(*targets)["generate_states"] == 1
    assert study.table("accuracy", "mine").accuracy.max() < 0.1
    assert study.table("validation", "mine").equals(validation)
    assert (
        f"{hashlib.sha256(edited).hexdigest()}  test.csv" in (results / "checksums.txt").read_text()
    )
    process = study.start(["rescore", "score", "results/mine/best.model", "test.csv"])
    reported = study.table("accuracy", "mine").accuracy[validation.validation.idxmax()]
    assert f"accuracy {reported:.4f}" in process.communicate()[0].splitlines()
