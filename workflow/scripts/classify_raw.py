from rescore import archive
from rescore.data.pool import Pool
from rescore.data.splits import split_rows
from rescore.readouts.decision import accuracy
from rescore.readouts.subspace import SubspaceReadout, norm_profile
from rescore.study.job import job

with job(snakemake):
    pool, params = archive.load_one(snakemake.input.pool, Pool), snakemake.params
    ranks, rows = params.subspace["ranks"], []
    for trial in range(params.splits):
        parts = split_rows(pool.classes, pool.given, trial=trial, **params.split)
        split = pool.prepared(*parts, params.scale)
        for norm in sorted({"plain", *params.subspace["norms"]}):  # plain is the paper's baseline
            train, test = (
                norm_profile(x.reshape(len(x), -1), norm) for x in (split.train, split.test)
            )
            readout = SubspaceReadout.fit(train, split.train_classes, max(ranks))
            for rank, scores in readout.scores_by_rank(test, ranks):
                share = accuracy(scores, split.test_classes)
                rows.append({"trial": trial, "rank": rank, "norm": norm, "accuracy": share})
    archive.save(snakemake.output[0], raw_baseline=rows)
