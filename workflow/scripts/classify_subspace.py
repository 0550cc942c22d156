import time

from rescore import archive
from rescore.data.pool import Split
from rescore.readouts.subspace import SubspaceReadout, norm_profile
from rescore.study.job import job
from rescore.study.outcomes import Outcomes

with job(snakemake):
    stored, subspace = archive.load(snakemake.input.norms, [Split]), snakemake.params.subspace
    norms, driving = stored["norms"], stored["seconds"]

    outcomes = Outcomes(snakemake.params.cell | {"classifier": "subspace"}, norms)
    for norm in subspace["norms"]:
        train, test = norm_profile(norms.train, norm), norm_profile(norms.test, norm)
        readout = SubspaceReadout.fit(train, norms.train_classes, max(subspace["ranks"]))
        for rank, scores in readout.scores_by_rank(test, subspace["ranks"]):
            if rank == subspace["headline_rank"]:  # timed on its own, without the sweep
                started = time.process_time()
                readout.truncated(rank).scores(norm_profile(norms.test, norm))
                outcomes.add(scores, driving + time.process_time() - started, rank=rank, norm=norm)
            else:
                outcomes.add(scores, None, rank=rank, norm=norm)
    archive.save(snakemake.output[0], **outcomes.tables)
