import numpy as np

from rescore import archive
from rescore.analysis.verification import require_valid, same_class_pairs, verify
from rescore.data.pool import Split
from rescore.reservoirs.kinds import KINDS
from rescore.study.job import job

with job(snakemake):
    cell, study = snakemake.params.cell, snakemake.params.study
    split = archive.load_one(snakemake.input.split, Split)
    reservoir = archive.load(snakemake.input.reservoir, KINDS)["reservoir"]
    rng = np.random.default_rng([study["seed"], cell["trial"], study["pairs"]])
    first, second = same_class_pairs(split.train_classes, study["pairs"], rng)
    verifications = verify(reservoir, split.train[first], split.train[second])
    require_valid(verifications)

    # The paper's Figure 5 follows a pair of 3s.
    names = np.array(split.names)[split.train_classes[first]]
    shown = np.argmax(names == "3")
    bounds, curves = [], []
    for name, verification in verifications.items():
        bounds.append(cell | {"bound": name} | verification.summary())
        curves.append(cell | {"bound": name, "label": names[shown]} | verification.curves(shown))
    archive.save(snakemake.output[0], bounds=bounds, curves=curves)
