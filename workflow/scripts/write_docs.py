import re
import shutil
from pathlib import Path

from rescore.study.job import job

with job(snakemake):
    for source, target in zip(snakemake.input.figures, snakemake.output.figures, strict=True):
        shutil.copyfile(source, target)
    pages = "\n".join(Path(page).read_text(encoding="utf-8") for page in snakemake.input.pages)
    pages = re.sub(r"(?m)^!\[.*\]\(figures/samples.png\)\n+", "", pages)
    command = f"snakemake docs --cores 8 --config trials={snakemake.params.trials}"
    opening = f"# Results\n\n`{command}` writes this page.\n\n"
    Path(snakemake.output.page).write_text(opening + re.sub(r"(?m)^#", "##", pages), "utf-8")
