"""Write a task's target and every contender's output, for each test step of the first trial."""

import pandas as pd

from rescore.io import archive
from rescore.io.tables import spreadsheet_safe
from rescore.study.runtime.job import job

with job(snakemake):
    rows = [row for path in snakemake.input.scores for row in archive.load(path)["predictions"]]
    columns = {"step": rows[0]["step"], "target": rows[0]["target"]}
    columns |= {spreadsheet_safe(row["reservoir"]): row["output"] for row in rows}
    pd.DataFrame(columns).to_csv(snakemake.output[0], index=False, float_format="%.10g")
