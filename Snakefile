# Reproduce Prater (2016), or run the same study on other signals. Settings: config.yaml.

import os
import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")
HERE = Path(workflow.basedir)
if (HERE / "rescore" / "__init__.py").exists():
    # In a checkout, jobs must run the code beside this file even if another copy is installed.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(HERE), os.getenv("PYTHONPATH")]))

from rescore.errors import InputError
from rescore.study import resources as needs
from rescore.study.digest import code_digest
from rescore.study.plan import Plan


configfile: HERE / "config.yaml"


report: "workflow/report/workflow.rst"


try:
    plan = Plan.of(config)
except (InputError, OSError) as error:
    sys.exit(f"Error: {error}")
if workflow.is_main_process:
    for notice in plan.notices:
        logger.warning(notice)

settings = plan.config
RESULTS = f"results/{settings.dataset}"
WORK, LOGS = f"{RESULTS}/work", f"{RESULTS}/logs"
TRIALS = range(settings.trials)


def code(script, *modules):
    """As a param, this reruns a rule when its script or anything that it imports is edited."""
    return code_digest(HERE / "workflow" / "scripts" / f"{script}.py", *modules)


wildcard_constraints:
    trial=r"\d+",
    cell=r"[^/]+",


include: "workflow/rules/data.smk"
include: "workflow/rules/grid.smk"
include: "workflow/rules/alternatives.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/comparison.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/write_up.smk"


rule study:
    """Everything under results/<dataset>/."""
    input:
        rules.tables.input,
        rules.figures.input,
        rules.write_summary.output,
        rules.record_provenance.output,


rule all:
    default_target: True
    input:
        rules.study.input,
        rules.comparison.input if plan.is_usps else [],
