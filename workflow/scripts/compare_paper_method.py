from rescore import archive
from rescore.analysis.comparison import error_row
from rescore.analysis.selection import Selection
from rescore.data.pool import Split
from rescore.study.job import job

with job(snakemake):
    split, kind = archive.load_one(snakemake.input.split, Split), snakemake.wildcards.kind
    settings = snakemake.params.settings
    # It is handed the training set only.
    selection = Selection(
        split.train, split.train_classes, settings["validation_fraction"], settings["seed"]
    )
    reservoirs = (
        selection.reservoirs(kind, **settings[kind]) if kind != "raw" else selection.no_reservoir()
    )
    best = {"subspace": selection.best_subspace(reservoirs, settings["ranks"])}
    if kind != "raw":
        best["ridge"] = selection.best_ridge(reservoirs, settings["lambdas"])
    rows = [
        error_row(f"{kind}_{name}", scores, split, chosen)
        for name, (scores, chosen) in sorted(best.items())
    ]
    archive.save(snakemake.output[0], errors=rows)
