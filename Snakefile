# Reproduce Prater (2016), run the same study on other signals, or run sequence tasks.
# This file reads and checks config.yaml, and plans the study. The rules are in workflow/rules/.

import os
import re
import sys
from contextlib import contextmanager
from pathlib import Path

from snakemake.utils import min_version, update_config
import yaml

min_version("9.27")
HERE = Path(str(workflow.current_basedir))
if (HERE / "rescore" / "__init__.py").exists():
    # In a checkout, jobs must run the code beside this file even if another copy is installed.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(HERE), os.getenv("PYTHONPATH")]))

from rescore.io.download import without_credentials
from rescore.support.errors import InputError
from rescore.study.runtime import console
from rescore.study.plan import resources as needs
from rescore.study.config.keys import Config, validated
from rescore.study.config.data_files import require_present
from rescore.study.runtime.digest import code_digest, own_digest, package_files
from rescore.study.plan.model_code import model_digest
from rescore.study.plan.datasets import COMPARISON, OVERVIEW, TASKS, plans_of
from rescore.study.runtime.submission import granted, lift_default_rate_limit
from rescore.study.runtime.template import template_folder

# Another workflow may use this one as a module. The console and the data files are then its own.
IS_MODULE = Path(workflow.basedir).resolve() not in (HERE.resolve(), HERE.resolve() / "workflow")
if not HERE.is_dir():  # The module was given by its URL.
    HERE = template_folder()


configfile: HERE / "config.yaml"


report: "workflow/report/workflow.rst"


@contextmanager
def config_errors():
    """End the run with a message and no traceback if the config is wrong."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


with config_errors():
    # A module that is given a config skips `configfile`, and still needs the defaults.
    values = yaml.safe_load((HERE / "config.yaml").read_text("utf-8"))
    update_config(values, config)
    settings = validated(Config, values)
    plans = plans_of(settings)
    if not IS_MODULE:  # In a module, another workflow's rule may still make the files.
        for plan in plans.values():
            for source in plan.sources.values():
                require_present(source)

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

SCRIPTS = HERE / "workflow" / "scripts"
RESULTS = "results/{dataset}"
WORK, LOGS, BENCHMARKS = (f"{RESULTS}/{folder}" for folder in ("work", "logs", "benchmarks"))
TRIALS = range(settings.trials)
HAS_OVERVIEW = len(plans) > 1
HAS_COMPARISON = any(plan.is_usps for plan in plans.values())


def code(script, *modules):
    """Return a param that reruns a rule when its script, or anything that it imports, is edited."""
    return code_digest(SCRIPTS / f"{script}.py", *modules)


def model_code(script, values, readouts=(), with_readouts=True):
    """Return the param `code` of a rule that fits a model, so that it covers the model's parts."""
    return model_digest(SCRIPTS / f"{script}.py", values, readouts, with_readouts)


def of_plan(function):
    """Return an input or a param that follows from the plan of the job's data set."""
    return lambda wildcards: function(plans[wildcards.dataset])


def one_of(names):
    """Return a wildcard constraint that matches exactly these names."""
    return "|".join(map(re.escape, names))


wildcard_constraints:
    dataset=one_of(plans),
    folder=one_of([*plans, COMPARISON, OVERVIEW] if HAS_OVERVIEW else [*plans, COMPARISON]),
    trial=r"\d+",
    cell=r"[^/]+",
    source=r"[^/]+",


include: "workflow/rules/kernels.smk"


if plans:

    include: "workflow/rules/classification.smk"


if settings.tasks:

    include: "workflow/rules/tasks.smk"


rule all:
    default_target: True
    input:
        rules.study.input if plans else [],
        rules.comparison.input if HAS_COMPARISON else [],
        rules.tasks.input if settings.tasks else [],


onstart:
    if workflow.local_exec and not IS_MODULE:
        lift_default_rate_limit(workflow.scheduler)


onsuccess:
    further = {OVERVIEW: HAS_OVERVIEW, COMPARISON: HAS_COMPARISON, TASKS: settings.tasks}
    folders = [*plans, *(folder for folder, is_made in further.items() if is_made)]
    logger.info(console.closing_lines([f"results/{folder}" for folder in folders]))
