# The same rules record, judge, tabulate, draw and summarise every folder of results.
#
# Every published file waits for its folder's record of provenance. A new record first removes them
# all, so that no result stays behind which the record does not describe. The record covers all of
# the code, so the rules that publish need no param `code`.

from rescore.study.runtime.provenance import code_record

FOLDER = "results/{folder}"


wildcard_constraints:
    folder=one_of(FOLDERS),


def of_folder(function):
    return lambda wildcards: function(FOLDERS[wildcards.folder])


def measured(wildcards):
    folder = FOLDERS[wildcards.folder]
    return {"rows": folder.rows, "facts": folder.facts, "origins": folder.origins}


rule record_provenance:
    input:
        origins=of_folder(lambda folder: folder.origins),
        facts=of_folder(lambda folder: folder.facts),
        # The overview comes last, since a data set's new record removes it too.
        others=lambda w: [provenance_of(name) for name in plans if w.folder == OVERVIEW],
    output:
        config=f"{FOLDER}/resolved_config.yaml",
        versions=f"{FOLDER}/versions.txt",
        checksums=f"{FOLDER}/checksums.txt",
    log:
        f"{FOLDER}/logs/record_provenance.log",
    priority: 1
    localrule: True
    params:
        config=of_folder(lambda folder: folder.config),
        has_usps=of_folder(lambda folder: folder.has_usps),
        code=of_folder(lambda folder: code_record(HERE, *folder.kinds)),
    script:
        "../scripts/record_provenance.py"


rule judge_results:
    input:
        unpack(measured),
    output:
        judged_in("{folder}"),
    log:
        f"{FOLDER}/logs/judge_results.log",
    priority: 1
    localrule: True
    params:
        design=of_folder(lambda folder: folder.design),
        # The templates are not imported, so the rule must name them.
        code=code("judge_results", *(x for x in package_files("rescore") if x.suffix == ".j2")),
    script:
        "../scripts/judge_results.py"


def rows_to_collect(wildcards):
    optional = {"capacity": CAPACITIES.get(wildcards.folder)}
    if not (rows := (optional | FOLDERS[wildcards.folder].tables).get(wildcards.table)):
        raise InputError(f"The study on `{wildcards.folder}` has no {wildcards.table}.csv.")
    return rows


rule collect_table:
    input:
        rows=rows_to_collect,
        provenance=provenance_of("{folder}"),
    output:
        report(
            f"{FOLDER}/{{table}}.csv",
            caption="../report/table.rst",
            category="Tables",
            subcategory="{folder}",
            labels={"table": "{table}"},
        ),
    log:
        f"{FOLDER}/logs/collect_{{table}}.log",
    wildcard_constraints:
        table=one_of(sorted(set().union(*TABLES.values()))),
    localrule: True
    script:
        "../scripts/collect_table.py"


rule publish_mask:
    input:
        tuned=lambda wildcards: FOLDERS[wildcards.folder].masks[wildcards.mask],
        provenance=provenance_of("{folder}"),
    output:
        f"{FOLDER}/masks/{{mask}}.csv",
    log:
        f"{FOLDER}/logs/masks/{{mask}}/publish_mask.log",
    localrule: True
    script:
        "../scripts/publish_mask.py"


def inputs_to_draw(names):
    def inputs(wildcards):
        folder, plan = wildcards.folder, plans.get(wildcards.folder)
        if plan and "capacity" in names:
            return {"rows": CAPACITIES[folder], "facts": [], "signals": []}
        shown = [main_pool(plan), FIRST_SPLIT.format(dataset=folder)] if "samples" in names else []
        return measured(wildcards) | {"judged": judged_in(folder), "signals": shown}

    return inputs


def picture_of(wildcards):
    """Return how to prepare a signal and how to show it. USPS stores images column by column."""
    if plan := plans.get(wildcards.folder):
        return plan.preparation, {"image_shape": plan.image_shape, "by_columns": plan.entry.is_usps}


def caption_of(figure, is_of_tasks):
    return f"../report/{'task_' + figure.partition('_')[0] if is_of_tasks else figure}.rst"


def figure_files(folder, names, kinds=("png", "pdf")):
    return [f"results/{folder}/figures/{name}.{kind}" for name in names for kind in kinds]


# Two jobs share a folder's figures, because loading the plotting library takes longer than drawing
# most of them. A rule has a fixed list of outputs, so only folders with the same figures share one.
drawings = {(("capacity",), False): list(plans)} if plans else {}
for name, folder in FOLDERS.items():
    for half in filter(None, (folder.figures[::2], folder.figures[1::2])):
        drawings.setdefault((half, name == TASKS), []).append(name)

for number, ((names, are_tasks), folders) in enumerate(drawings.items()):

    rule:
        name:
            f"plot_figures_{number}"
        input:
            unpack(inputs_to_draw(names)),
            provenance=provenance_of("{folder}"),
        output:
            [
                report(
                    f"{FOLDER}/figures/{name}.png",
                    caption=caption_of(name, are_tasks),
                    category="Figures",
                    subcategory="{folder}",
                    labels={"figure": name},
                )
                for name in names
            ],
            figure_files("{folder}", names, ["pdf"]),
        log:
            f"{FOLDER}/logs/plot_figures_{number}.log",
        wildcard_constraints:
            folder=one_of(folders),
        priority: 1
        localrule: True
        params:
            design=of_folder(lambda folder: folder.design),
            picture=picture_of,
        script:
            "../scripts/plot.py"


rule write_summary:
    input:
        unpack(measured),
        judged=lambda w: [
            *judged_in(w.folder),
            *expand(f"{WORK}/best.npz", dataset={w.folder} & set(plans)),
        ],
        provenance=provenance_of("{folder}"),
    output:
        summary=f"{FOLDER}/summary.md",
        page=report(f"{FOLDER}/findings.html", category="Findings", labels={"results": "{folder}"}),
        findings=f"{FOLDER}/work/findings.npz",
    log:
        f"{FOLDER}/logs/write_summary.log",
    localrule: True
    params:
        design=of_folder(lambda folder: folder.design),
        figures=of_folder(lambda folder: folder.figures),
    script:
        "../scripts/write_summary.py"
