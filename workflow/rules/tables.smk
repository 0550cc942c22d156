# The result tables. Later steps read the jobs' checksummed files, and never these.


def tables_of(plan):
    judged = expand(rules.judge_claims.output, dataset=plan.name)
    return rows_of(plan) | dict.fromkeys(["claims", "timing_claims", "standings"], judged)


# For each folder, the files that hold each table's rows.
TABLES = {name: tables_of(plan) for name, plan in plans.items()}
TABLES[COMPARISON] = {"errors": COMPARED} | dict.fromkeys(
    ["support_vectors", "distinct_support_vectors"], rules.compare_support_vector_rbf.output
)
if HAS_OVERVIEW:
    TABLES[OVERVIEW] = dict.fromkeys(
        ["accuracy", "mean_ranks", "pairs"], rules.compare_datasets.output
    )
CAPACITIES = {
    name: of_cells(rules.measure_capacity.output, plan, plan.simulated)
    for name, plan in plans.items()
    if plan.simulated
}


def rows_to_collect(wildcards):
    folder, table = wildcards.folder, wildcards.table
    if not (rows := CAPACITIES.get(folder) if table == "capacity" else TABLES[folder].get(table)):
        raise InputError(f"The study on `{folder}` has no {table}.csv.")
    return rows


def table_files(*folders):
    return [f"results/{folder}/{table}.csv" for folder in folders for table in TABLES[folder]]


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
        table=one_of(sorted({"capacity"}.union(*TABLES.values()))),
    localrule: True
    threads: 1
    resources:
        **needs.little(),
    params:
        code=code("collect_table"),
    script:
        "../scripts/collect_table.py"


rule tables:
    input:
        table_files(*(folder for folder in TABLES if folder != COMPARISON)),
