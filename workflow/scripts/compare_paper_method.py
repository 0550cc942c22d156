"""Fit the paper's ridge and class-subspace readouts on the standard USPS split, and test them.

Each uses the reservoir and readout settings that validate best.
"""

from rescore.data.pool import Split
from rescore.data.splits import split_rows
from rescore.io import archive
from rescore.model.selection import best_model
from rescore.paper.comparison import error_row, paper_candidates
from rescore.study.runtime.job import job

with job(snakemake):
    split, kind = archive.load_one(snakemake.input.split, Split), snakemake.wildcards.kind
    settings, training = snakemake.params.settings, (split.train, split.train_classes)
    kept = 1 - settings["validation_fraction"]
    fold = split_rows(split.train_classes, None, settings["seed"], 0, train_fraction=kept)
    rows = []
    for readout, options in paper_candidates(kind, settings).items():
        model, choice = best_model(options, *training, [fold])
        chosen = {x: vars(model.settings)[x] for x in ("nodes", "alpha") if kind in settings}
        chosen |= {name.removeprefix("ridge_"): value for name, value in choice.items()}
        rows.append(error_row(f"{kind}_{readout}", model.scores, split, chosen))
    archive.save(snakemake.output[0], errors=rows)
