# Designed masks: their gain over random masks, and the files that a lab can load.

from rescore.study.config.entries import BEST_RANDOM, ONE_RANDOM, control_folder


def controls_of(wildcards):
    """Return the folder of each random control of a designed cell, by the words that name it."""
    return {label: control_folder(wildcards.cell, label) for label in (BEST_RANDOM, ONE_RANDOM)}


def rows_with_controls(wildcards):
    folders = {wildcards.cell, *controls_of(wildcards).values()}
    files = classified(plans[wildcards.dataset])
    return [file for file, folder in files.items() if folder in folders]


def mask_comparison(wildcards):
    cells, designed = plans[wildcards.dataset].cells, cell_of(wildcards)
    return {
        "designed": designed.name,
        "controls": {label: cells[folder].name for label, folder in controls_of(wildcards).items()},
        "tried": designed.variant.tuning["mask"]["budget"],
    }


rule compare_masks:
    input:
        rows=rows_with_controls,
    output:
        f"{WORK}/mask_gains/{{cell}}.npz",
    log:
        f"{LOGS}/mask_gains/{{cell}}/compare_masks.log",
    localrule: True
    threads: 1
    resources:
        **needs.little(),
    params:
        comparison=mask_comparison,
        code=code("compare_masks"),
    script:
        "../scripts/compare_masks.py"


rule publish_mask:
    input:
        tuned=rules.tune_cell.output.tuned,
        provenance=provenance_of("{dataset}"),
    output:
        f"{RESULTS}/{MASK_FILE}",
    log:
        f"{CELL_LOGS}/publish_mask.log",
    localrule: True
    threads: 1
    resources:
        **needs.little(),
    script:
        "../scripts/publish_mask.py"


rule masks:
    """Write every designed mask to results/<dataset>/masks/."""
    input:
        [of_cells(rules.publish_mask.output, plan, plan.designed) for plan in plans.values()],
