# Record the config, the code and the data that made the results in a folder.
#
# Every table, figure and summary waits for this record, so any target writes it. A new record first
# removes them all, so that no result stays behind which the record does not describe.

from rescore.study.runtime.provenance import code_record, own_record

FOLDER = "results/{folder}"


def plans_behind(folder):
    """Return the plans of the data sets that a folder's results come from."""
    return [plan for name, plan in plans.items() if folder in (name, OVERVIEW)]


def config_behind(folder):
    if folder == COMPARISON:
        return settings.model_dump(mode="json", include={"seed", "data_dir", "comparison"})
    if folder == OVERVIEW:
        datasets = {name: plan.entry for name, plan in plans.items()}
        return settings.model_copy(update={"datasets": datasets}).model_dump(mode="json")
    return plans[folder].config.model_dump(mode="json")


def code_behind(wildcards):
    cells = [cell for plan in plans_behind(wildcards.folder) for cell in plan.cells.values()]
    return code_record(HERE) + own_record(cell.variant.kind for cell in cells)


def checksums_behind(wildcards):
    return [
        file
        for plan in plans_behind(wildcards.folder)
        for file in expand(rules.load_data.output.checksums, dataset=plan.name, source=plan.sources)
    ]


def provenance_of(folder):
    """Return the input that makes a result wait for its folder's record."""
    return f"results/{folder}/versions.txt"


rule record_provenance:
    input:
        checksums=checksums_behind,
        # The overview comes last, since a data set's new record removes it too.
        others=lambda w: [provenance_of(name) for name in plans if w.folder == OVERVIEW],
        facts=lambda w: expand(rules.check_study.output, dataset={w.folder} & set(plans)),
    output:
        config=f"{FOLDER}/resolved_config.yaml",
        versions=f"{FOLDER}/versions.txt",
        checksums=f"{FOLDER}/checksums.txt",
    log:
        f"{FOLDER}/logs/record_provenance.log",
    priority: 1
    localrule: True
    threads: 1
    resources:
        **needs.little(),
    params:
        config=lambda wildcards: config_behind(wildcards.folder),
        checksums=lambda wildcards: USPS_CHECKSUM if wildcards.folder == COMPARISON else "",
        code=code_behind,
    script:
        "../scripts/record_provenance.py"
