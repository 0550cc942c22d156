"""Measure how much accuracy one optimised input mask gains over random masks, across all trials."""

from rescore.io import archive
from rescore.study.cell import Cell
from rescore.study.classification.mask_gains import mask_gains
from rescore.study.runtime.folders import gather_frames
from rescore.study.runtime.job import job

with job(snakemake):
    rows = mask_gains(gather_frames(snakemake.input.rows), Cell(**snakemake.params.cell))
    archive.save(snakemake.output[0], mask_gains=rows)
