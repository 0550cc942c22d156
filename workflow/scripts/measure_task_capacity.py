"""Measure the linear and non-linear memory capacities of a reservoir tuned on a sequence task."""

from rescore.io import archive
from rescore.study.runtime.job import job
from rescore.study.tasks.trial import draw, measure_capacities

with job(snakemake):
    winner = archive.load(snakemake.input.scores)["winner"]
    reservoir = draw(**winner)
    row = {"reservoir": snakemake.params.name, "nodes": reservoir.nodes}
    measured = measure_capacities(reservoir, winner["seed"], winner["trial"])
    archive.save(snakemake.output[0], capacities=[row | {"capacities": measured.tolist()}])
