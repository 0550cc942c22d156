"""Rank the reservoirs on the sequence tasks, and write the tables, figures and summary."""

from pathlib import Path

from rescore.analysis.task_capacities import capacity_tables
from rescore.analysis.task_standings import judge_tasks
from rescore.figures.tasks import draw_task_figures
from rescore.io import archive
from rescore.report.task_summary import task_findings, task_summary
from rescore.study.runtime.job import job
from rescore.study.tasks.tables import gather_rows, write_table

with job(snakemake):
    files, output, design = snakemake.input, snakemake.output, snakemake.params.design
    tasks = [archive.peek(path, "facts") for path in files.data]
    tables = judge_tasks(gather_rows(files.scores, "blocks"), tasks, design["controls"])
    tables |= capacity_tables(gather_rows(files.capacities, "capacities"))
    tables["search"] = gather_rows(files.scores, "search")
    for table in tables.keys() & output.keys():
        write_table(table, tables[table], output[table])
    controls = [name for names in design["controls"].values() for name in names]
    draw_task_figures(tables, controls, output.pngs)
    Path(output.summary).write_text(task_summary(tables, tasks, design), encoding="utf-8")
    archive.save(output.findings, findings=task_findings(tables, tasks, design))
