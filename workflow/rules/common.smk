# What the rules of data sets and of tasks share.

from dataclasses import asdict

from rescore.study.config.data_files import known_fingerprint, local_paths
from rescore.study.plan.model_code import compiled_kinds, model_digest
from rescore.study.plan.resources import RECIPE_NODES, Work, resources
from rescore.study.runtime.digest import code_digest, package_files
from rescore.study.runtime.folders import COMPARISON, OVERVIEW, TABLES, TASKS, Folder
from rescore.study.search.ranges import BATCH

SCRIPTS = HERE / "workflow" / "scripts"
RESULTS = "results/{dataset}"
WORK, LOGS, BENCHMARKS = (f"{RESULTS}/{folder}" for folder in ("work", "logs", "benchmarks"))
TRIALS = range(settings.trials)
FOLDERS = {}  # Each file of rules adds its folders of results, by name.
CAPACITIES = {}  # For each data set, the files that only the target `capacity` makes.

# Snakemake's memory of the last run is in .snakemake/, and without it no edit would be noticed.
# This file is then made anew, and all that was computed before counts as outdated.
REMEMBERED = [] if IS_MODULE else [".snakemake/rescore/since"]
for marker in map(Path, REMEMBERED):
    if not marker.exists():
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()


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


def provenance_of(folder):
    """Return the input that makes a result wait for its folder's record."""
    return f"results/{folder}/versions.txt"


def judged_in(folder):
    return [] if folder == COMPARISON else [f"results/{folder}/work/judged.npz"]


def needed_to_read(source):
    """Return the inputs of a rule that reads a user's files, if it has any.

    A fingerprint notices edits to them, so they are inputs only in a module, where another rule may
    have to make them.
    """
    return [*map(local, local_paths(source))] if source and IS_MODULE else REMEMBERED


def reading_params(source_of):
    """Return the params for `read_unchanged`. The URLs are secrets, so no password is stored."""
    may_read = not output_settings.dryrun
    return {
        "urls": lambda w: source_of(w) and [file.url for file in source_of(w).files],
        "fingerprint": lambda w: source_of(w) and known_fingerprint(source_of(w), may_read),
        "data_dir": lambda _: settings.data_dir,
    }


def search_threads(searches):
    """Share this machine's cores among so many searches in each trial.

    Snakemake knows whether it runs on a cluster only once the rules are read, so call this late.
    """
    if not (searches and workflow.local_exec) or workflow.remote_exec:
        return 1
    return max(1, min(BATCH, (workflow.resource_settings.cores or 1) // (searches * len(TRIALS))))


wildcard_constraints:
    dataset=one_of(plans) or "none",
    trial=r"\d+",
    cell=r"[^/]+",
    source=r"[^/]+",


rule compile_kernels:
    """Compile one kind's kernel once, so that the first jobs do not all compile it side by side."""
    output:
        touch(".snakemake/rescore/{kind}.compiled"),
    log:
        ".snakemake/rescore/compile_{kind}.log",
    priority: 1
    localrule: True
    script:
        "../scripts/compile_kernels.py"


def kernels_for(values):
    """Return the inputs that make a job wait for the kernels of a model with these settings."""
    return expand(rules.compile_kernels.output, kind=compiled_kinds(values))
