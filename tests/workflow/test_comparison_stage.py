import numpy as np
from sklearn.datasets import load_digits

from rescore import archive
from rescore.analysis.comparison import SYSTEM_NAMES
from rescore.data.pool import Split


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
    assert list(errors.system) == list(SYSTEM_NAMES) and errors.test_error.between(0, 35).all()
    counts = study.table("distinct_support_vectors", "comparison")
    assert counts.ours.between(1, 50).all() and counts.published[0] == 172
    page = (study.folder / "docs/results.md").read_text()
    assert "Support-vector RBF" in page and "Theorem 2" in page and "samples.png" not in page

    assert not study.configure("{trials: 2, subspace: {ranks: [3]}, esn: {nodes: [5]}}").run(
        "comparison"
    )
    jobs = study.configure("comparison: {lambdas: [1e-2]}").run("results/comparison/errors.csv")
    assert set(jobs) == {"esn", "tdr", "collect_errors"}

    # On a cluster that refuses every submission, the login node still collects the table.
    (study.folder / "results/comparison/errors.csv").unlink()
    cluster = ["--profile=profiles/cluster-generic", "--cluster-generic-submit-cmd=false"]
    assert set(study.run("results/comparison/errors.csv", *cluster)) == {"collect_errors"}
