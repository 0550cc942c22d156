# From files to the split of each trial. Nothing is fetched or read before these jobs run.

from rescore.io.download import USPS_ARCHIVE, USPS_SHA256
from rescore.study.config.keys import Source
from rescore.study.config.data_files import known_fingerprint, local_paths

USPS_RECORD = "results/downloads/usps.sha256"
USPS_CHECKSUM = f"{USPS_SHA256}  {USPS_ARCHIVE}\n"


def source_of(wildcards):
    return plans[wildcards.dataset].sources[wildcards.source]


def needed_to_load(wildcards):
    """Return the inputs of load_data.

    Its fingerprint notices edits to data files, so they are inputs only in a module, where another
    rule may have to make them.
    """
    files = local_paths(source_of(wildcards)) if IS_MODULE else []
    download = [USPS_RECORD] if plans[wildcards.dataset].is_usps else []
    return [*map(local, files), *download]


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
    threads: 1
    resources:
        **needs.little(),
    params:
        data_dir=lambda _: settings.data_dir,
    script:
        "../scripts/download_usps.py"


rule load_data:
    """Read one source of a data set, after downloading any file that is given by its URL."""
    input:
        needed_to_load,
        followed=followed_pool,
    output:
        pool=f"{WORK}/pools/{{source}}.npz",
        checksums=f"{WORK}/pools/{{source}}.sha256",
    log:
        f"{LOGS}/{{source}}/load_data.log",
    localrule: True
    threads: 1
    resources:
        **needs.little(),
    params:
        source=lambda w: source_of(w).model_dump(include=set(Source.model_fields)),
        # The URLs are secrets, so that Snakemake neither prints nor stores a password.
        urls=lambda w: [file.url for file in source_of(w).files],
        data_dir=lambda _: settings.data_dir,
        fingerprint=lambda w: known_fingerprint(source_of(w), not output_settings.dryrun),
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
    threads: 1
    resources:
        **needs.little(),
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
        states=of_plan(lambda plan: pools_of(plan, plan.recorded)),
        pool=of_plan(main_pool),
        split=FIRST_SPLIT,
    output:
        f"{WORK}/facts.npz",
    log:
        f"{LOGS}/check_study.log",
    priority: 2
    localrule: True
    threads: 1
    resources:
        **needs.little(),
    params:
        demands=of_plan(lambda plan: plan.demands),
        facts=of_plan(lambda plan: plan.facts),
        notices=of_plan(lambda plan: plan.notices),
        folds=of_plan(lambda plan: plan.folds),
        code=code("check_study"),
    script:
        "../scripts/check_study.py"
