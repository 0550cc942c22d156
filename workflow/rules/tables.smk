# The result tables. Later steps read the jobs' checksummed files, and never these.

CLASSIFIED = of_every_cell([*rules.classify_ridge.output, *rules.classify_subspace.output])
# The files that hold each table's rows.
ROWS = {
    "accuracy": CLASSIFIED,
    "timing": CLASSIFIED,
    "separation": of_every_cell(rules.generate_states.output.separation),
}
if not plan.entry.recorded_states:
    ROWS["raw_baseline"] = rules.classify_raw.output
    ROWS["improved"] = expand(rules.classify_improved.output, trial=TRIALS)
if plan.has_bounds:
    ROWS["bounds"] = of_every_cell(rules.verify_bounds.output)


def rows_of(*tables):
    return list(dict.fromkeys(file for table in tables for file in ROWS.get(table, [])))


rule judge_claims:
    input:
        rows_of("accuracy", "separation", "raw_baseline", "bounds"),
    output:
        f"{WORK}/claims.npz",
    log:
        f"{LOGS}/judge_claims.log",
    localrule: True
    threads: 1
    resources:
        **needs.little(),
    params:
        rank=settings.subspace.headline_rank,
        is_paper_set=plan.entry.builtin == "usps",
        code=code("judge_claims"),
    script:
        "../scripts/judge_claims.py"


ROWS["claims"] = ROWS["timing_claims"] = rules.judge_claims.output


rule collect_table:
    input:
        lambda wildcards: ROWS[wildcards.table],
    output:
        report(
            f"{RESULTS}/{{table}}.csv",
            caption="../report/table.rst",
            category="Tables",
            labels={"table": "{table}"},
        ),
    log:
        f"{LOGS}/collect_{{table}}.log",
    wildcard_constraints:
        table="|".join(ROWS),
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
        expand(rules.collect_table.output, table=ROWS),
