from rescore import archive
from rescore.analysis.claims import result_claims
from rescore.analysis.timing_claims import timing_claims
from rescore.study.frames import gather_frames
from rescore.study.job import job

with job(snakemake):
    tables, params = gather_frames(snakemake.input), snakemake.params
    archive.save(
        snakemake.output[0],
        claims=list(result_claims(tables, params.rank, params.is_paper_set)),
        timing_claims=list(timing_claims(tables["timing"])),
    )
