from ast import literal_eval

import numpy as np
import pytest
from sklearn.datasets import load_digits

from rescore import ReservoirClassifier
from rescore.data.pool import Split
from rescore.io import archive
from rescore.paper.comparison import SYSTEM_NAMES
from rescore.paper.rbf.classical import ClassicalRbf
from rescore.paper.rbf.original import OriginalSystem
from rescore.paper.rbf.support_vector import SupportVectorRbf


def error_on_its_own(row, train, classes, test, truth):
    """Of the system, built outside the workflow from the settings that its row states."""
    if row.system == "image_recipe":
        model = ReservoirClassifier(image_shape=(16, 16))
    elif row.system.endswith(("ridge", "subspace")):
        kind, readout = row.system.replace("raw", "none").split("_")
        pairs = (
            pair.split() for pair in row.settings.replace("lambda", "ridge_lambda").split(", ")
        )
        chosen = {name: value if name == "norm" else literal_eval(value) for name, value in pairs}
        model = ReservoirClassifier(
            reservoir=kind, readout=readout, scale="none", trial=0, **chosen
        )
    else:
        train, test = 2 * train[:, :, 0] - 1, 2 * test[:, :, 0] - 1
        system = SupportVectorRbf.fit(train, classes, variance=38.4, penalty=100)
        if row.system == "classical_rbf":
            system = ClassicalRbf.fit(train, classes, system.distinct_per_class, 0)
        elif row.system == "original":
            system = OriginalSystem.fit(train, classes, 0)
        return 100 * np.mean(system.scores(test).argmax(axis=1) != truth)
    return 100 * (1 - model.fit(train, classes).score(test, truth))


def test_the_comparison_runs_and_reruns_on_its_own_settings_only(study):
    """Enlarged 8x8 digits, planted as the stage's input, spare the test a download."""
    digits = load_digits()
    images = np.kron(digits.images / 16, np.ones((2, 2))).reshape(-1, 256, 1)
    parts = [
        array[rows] for rows in (slice(400), slice(400, 600)) for array in (images, digits.target)
    ]
    (study.folder / "results/comparison/work").mkdir(parents=True)
    archive.save(study.folder / "results/comparison/work/split.npz", split=Split(*parts, []))
    study.configure("comparison: {esn: {nodes: [10]}, tdr: {nodes: [10]}}").run(
        "comparison", "docs"
    )

    errors = study.table("errors", "comparison")
    assert list(errors.system) == list(SYSTEM_NAMES)
    for row in errors.itertuples():
        assert row.test_error == pytest.approx(error_on_its_own(row, *parts), abs=1e-3), row.system
    counts = study.table("distinct_support_vectors", "comparison")
    assert counts.ours.between(1, 50).all() and counts.published[0] == 172
    page = (study.folder / "docs/results.md").read_text()
    assert "Support-vector RBF" in page and "Theorem 2" in page and "samples.png" not in page

    assert not study.configure("{trials: 2, subspace: {ranks: [3]}, esn: {nodes: [5]}}").run(
        "comparison"
    )
    jobs = study.configure("comparison: {lambdas: [1e-2]}").run("results/comparison/errors.csv")
    assert set(jobs) == {"esn", "tdr", "record_provenance", "collect_errors"}

    # On a cluster that refuses every submission, the login node still collects the table.
    (study.folder / "results/comparison/errors.csv").unlink()
    cluster = ["--profile=profiles/cluster-generic", "--cluster-generic-submit-cmd=false"]
    assert set(study.run("results/comparison/errors.csv", *cluster)) == {"collect_errors"}
