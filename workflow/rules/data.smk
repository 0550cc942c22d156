# From files to the split of each trial. Nothing is fetched or read before these jobs run.

from rescore.study.cell import INPUT
from rescore.study.config.keys import Source

USPS_RECORD = "results/downloads/usps.sha256"


def source_of(wildcards):
    return plans[wildcards.dataset].sources[wildcards.source]


def key_of_source(wildcards):
    point = "" if wildcards.source == INPUT else f".operating_points.{wildcards.source}"
    return f"datasets.{wildcards.dataset}{point}"


def pools_of(plan, sources):
    """Return the files that hold the signals of these sources, once they are loaded."""
    return expand(rules.load_data.output.pool, dataset=plan.name, source=sources)


def main_pool(plan):
    """Return the file with the signals that are split into training and test signals."""
    return pools_of(plan, plan.sources)[0]


def followed_pool(wildcards):
    """Return the main pool, which every further source must match signal by signal."""
    plan = plans[wildcards.dataset]
    return [] if wildcards.source == next(iter(plan.sources)) else [main_pool(plan)]


rule download_usps:
    output:
        record=USPS_RECORD,
    log:
        "results/downloads/usps.log",
    localrule: True  # A cluster's compute nodes often have no network.
    params:
        data_dir=lambda _: settings.data_dir,
    script:
        "../scripts/download_usps.py"


rule load_data:
    """Read one source of a data set, after downloading any file that is given by its URL."""
    input:
        lambda wildcards: needed_to_read(source_of(wildcards)),
        of_plan(lambda plan: [USPS_RECORD] if plan.entry.is_usps else []),
        followed=followed_pool,
    output:
        pool=f"{WORK}/pools/{{source}}.npz",
        origin=f"{WORK}/origins/{{source}}.npz",
    log:
        f"{LOGS}/{{source}}/load_data.log",
    localrule: True
    params:
        **reading_params(source_of),
        source=lambda w: source_of(w).model_dump(include=set(Source.model_fields)),
        key=key_of_source,
        holds_states=lambda w: w.source != INPUT or not plans[w.dataset].has_inputs,
        # With a spectrum front end, a device is played the spectra and not the samples.
        follows_played_samples=of_plan(lambda x: x.has_inputs and x.entry.front_end != "spectrum"),
        keeps_split=of_plan(lambda plan: plan.entry.split is None),
        code=code("load_data"),
    script:
        "../scripts/load_data.py"


rule split_data:
    input:
        pool=of_plan(main_pool),
    output:
        split=f"{WORK}/{{trial}}/split.npz",
    log:
        f"{LOGS}/{{trial}}/split_data.log",
    localrule: True
    params:
        split=of_plan(lambda plan: plan.split),
        preparation=of_plan(lambda plan: plan.preparation),
        code=code("split_data"),
    script:
        "../scripts/split_data.py"


FIRST_SPLIT = f"{WORK}/0/split.npz"


# This check has the highest priority, but the cells do not wait for it. Waiting without rerunning
# would need an `ancient` input, and Snakemake then overlooks a job's own edits whenever the check
# runs again.
rule check_study:
    """Stop a study whose config asks for more than the data allows."""
    input:
        pool=of_plan(main_pool),
        split=FIRST_SPLIT,
    output:
        f"{WORK}/facts.npz",
    log:
        f"{LOGS}/check_study.log",
    priority: 2
    localrule: True
    params:
        config=of_plan(lambda plan: plan.config.model_dump(mode="json")),
        facts=of_plan(lambda plan: plan.facts),
        notices=of_plan(lambda plan: plan.budgets.notices),
        folds=of_plan(lambda plan: plan.folds),
        code=code("check_study"),
    script:
        "../scripts/check_study.py"
