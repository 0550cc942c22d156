import time

from rescore import archive
from rescore.data.pool import Split
from rescore.readouts.ridge import output_weights
from rescore.reservoirs.kinds import KINDS
from rescore.study.job import job
from rescore.study.outcomes import Outcomes

with job(snakemake):
    split, ridge = archive.load_one(snakemake.input.split, Split), snakemake.params.ridge
    stored = archive.load(snakemake.input.reservoir, KINDS)
    reservoir, omega = stored["reservoir"], stored["omega"]
    states = reservoir.stream(split.train, omega)
    each = output_weights(states, split.train_classes, **ridge)

    outcomes = Outcomes(snakemake.params.cell | {"classifier": "ridge"}, split)
    for ridge_lambda, weights in zip(ridge["lambdas"], each, strict=True):
        started = time.process_time()
        scores = reservoir.weighted_sum(weights, split.test, omega)
        outcomes.add(scores, time.process_time() - started, ridge_lambda=ridge_lambda)
    archive.save(snakemake.output[0], **outcomes.tables)
