# Reproduce Prater (2016), run the same study on other signals, or run sequence tasks.
# This file reads and checks config.yaml, and plans the study. The rules are in workflow/rules/.

import os
import re
import sys
from pathlib import Path

from snakemake.utils import min_version, update_config
import yaml

min_version("9.27")
HERE = Path(str(workflow.current_basedir))
if (HERE / "rescore" / "__init__.py").exists():
    # In a checkout, jobs must run the code beside this file even if another copy is installed.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(HERE), os.getenv("PYTHONPATH")]))

from rescore.io.download import without_credentials
from rescore.model.config import validated
from rescore.study.config.data_files import require_present
from rescore.study.config.keys import Config
from rescore.study.plan.datasets import plans_of
from rescore.study.plan.tasks import TaskPlan
from rescore.study.runtime import console
from rescore.study.runtime.submission import fork_scripts, granted, lift_default_rate_limit
from rescore.study.runtime.template import template_folder
from rescore.support.errors import InputError

# Another workflow may use this one as a module. The console and the data files are then its own.
IS_MODULE = Path(workflow.basedir).resolve() not in (HERE.resolve(), HERE.resolve() / "workflow")
if not HERE.is_dir():  # The module was given by its URL.
    HERE = template_folder()


configfile: HERE / "config.yaml"


report: "workflow/report/workflow.rst"


try:
    # A module that is given a config skips `configfile`, and still needs the defaults.
    values = yaml.safe_load((HERE / "config.yaml").read_text("utf-8"))
    update_config(values, config)
    settings = validated(Config, values)
    plans = plans_of(settings)
    sources = [source for plan in plans.values() for source in plan.sources.values()]
    if settings.tasks:
        task_plan = TaskPlan.of(settings)
        sources += filter(None, task_plan.tasks.values())
    if not IS_MODULE:  # In a module, another workflow's rule may still make the files.
        for source in sources:
            require_present(source)
except (InputError, OSError) as error:
    sys.exit(f"Error: {error}")

output_settings = workflow.output_settings
if not IS_MODULE:
    # Snakemake copies the config into every script and the report, so no password may stay in it.
    config.update(without_credentials(config))
    logger.addFilter(console.hide_credentials)
    if settings.console == "brief" and not (output_settings.dryrun or output_settings.verbose):
        console.shorten(logger)
if workflow.remote_exec:
    for name, amount in granted().items():
        workflow.register_resource(name, amount)


include: "workflow/rules/common.smk"


if plans:

    include: "workflow/rules/classification.smk"
    include: "workflow/rules/comparison.smk"


if settings.tasks:

    include: "workflow/rules/tasks.smk"


include: "workflow/rules/results.smk"
include: "workflow/rules/targets.smk"


HAS_COMPARISON = any(plan.entry.is_usps for plan in plans.values())


rule all:
    default_target: True
    input:
        rules.study.input if plans else [],
        rules.comparison.input if HAS_COMPARISON else [],
        rules.tasks.input if settings.tasks else [],


onstart:
    if workflow.local_exec and not IS_MODULE:
        lift_default_rate_limit(workflow.scheduler)
        if sys.platform == "linux":  # Elsewhere, a process cannot safely be forked.
            fork_scripts()


onsuccess:
    folders = FOLDERS if HAS_COMPARISON else ASKED
    logger.info(console.closing_lines([f"results/{folder}" for folder in folders]))
