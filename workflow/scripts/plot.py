from importlib import import_module

from rescore import archive
from rescore.data.pool import Split
from rescore.figures.style import save_figure
from rescore.study.frames import gather_frames
from rescore.study.job import job

with job(snakemake):
    name, files = snakemake.params.module, snakemake.input
    shown = archive.load_one(files[0], Split) if name.endswith("samples") else gather_frames(files)
    draw = import_module(name).draw
    save_figure(lambda: draw(shown, **snakemake.params.arguments), snakemake.output)
