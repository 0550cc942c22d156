# Reservoirs beside the RBF systems on the standard USPS split. Reads `comparison` and `seed` only.

COMPARISON = "results/comparison"
COMPARISON_TABLES = ["errors", "support_vectors", "distinct_support_vectors"]
SYSTEMS = ["classical_rbf", "support_vector_rbf", "original", "esn", "tdr", "raw", "image_recipe"]
COMPARED = expand(f"{COMPARISON}/work/{{system}}.npz", system=SYSTEMS)


def comparison_settings(*keys):
    return settings.comparison.model_dump(include=set(keys)) | {"seed": settings.seed}


rule load_standard_split:
    input:
        USPS_RECORD,
    output:
        split=f"{COMPARISON}/work/split.npz",
    log:
        f"{COMPARISON}/logs/load_standard_split.log",
    localrule: True
    threads: 1
    resources:
        **needs.little(),
    params:
        data_dir=lambda _: settings.data_dir,
        code=code("load_standard_split"),
    script:
        "../scripts/load_standard_split.py"


rule compare_support_vector_rbf:
    input:
        split=rules.load_standard_split.output.split,
    output:
        f"{COMPARISON}/work/support_vector_rbf.npz",
    log:
        f"{COMPARISON}/logs/support_vector_rbf.log",
    priority: 1
    threads: 1
    resources:
        **needs.to_compare(),
    params:
        settings=settings.comparison.model_dump(include={"variance", "penalty"}),
        code=code("compare_support_vector_rbf"),
    script:
        "../scripts/compare_support_vector_rbf.py"


rule compare_classical_rbf:
    input:
        split=rules.load_standard_split.output.split,
        counts=rules.compare_support_vector_rbf.output[0],
    output:
        f"{COMPARISON}/work/classical_rbf.npz",
    log:
        f"{COMPARISON}/logs/classical_rbf.log",
    priority: 1
    threads: 1
    resources:
        **needs.to_compare(),
    params:
        settings=comparison_settings("kernel_counts"),
        code=code("compare_classical_rbf"),
    script:
        "../scripts/compare_classical_rbf.py"


rule compare_original:
    input:
        split=rules.load_standard_split.output.split,
    output:
        f"{COMPARISON}/work/original.npz",
    log:
        f"{COMPARISON}/logs/original.log",
    priority: 1
    threads: 1
    resources:
        **needs.to_compare(),
    params:
        settings=comparison_settings(),
        code=code("compare_original"),
    script:
        "../scripts/compare_original.py"


rule compare_paper_method:
    """Both algorithms on an ESN or a TDR, or Algorithm 2 on raw pixels."""
    input:
        split=rules.load_standard_split.output.split,
    output:
        f"{COMPARISON}/work/{{kind}}.npz",
    log:
        f"{COMPARISON}/logs/{{kind}}.log",
    wildcard_constraints:
        kind="esn|tdr|raw",
    priority: 1
    threads: 1
    resources:
        **needs.to_compare(settings.comparison),
    params:
        settings=lambda w: comparison_settings(
            "validation_fraction", "ranks", *([] if w.kind == "raw" else [w.kind, "lambdas"])
        ),
        code=code("compare_paper_method"),
    script:
        "../scripts/compare_paper_method.py"


rule compare_image_recipe:
    input:
        split=rules.load_standard_split.output.split,
    output:
        f"{COMPARISON}/work/image_recipe.npz",
    log:
        f"{COMPARISON}/logs/image_recipe.log",
    priority: 1
    threads: 1
    resources:
        **needs.to_compare(),
    params:
        settings=comparison_settings(),
        code=code("compare_image_recipe"),
    script:
        "../scripts/compare_image_recipe.py"


use rule collect_table as collect_comparison_table with:
    input:
        lambda wildcards: (
            COMPARED if wildcards.table == "errors" else rules.compare_support_vector_rbf.output
        ),
    output:
        report(
            f"{COMPARISON}/{{table}}.csv",
            caption="../report/table.rst",
            category="Comparison",
            labels={"table": "{table}"},
        ),
    log:
        f"{COMPARISON}/logs/collect_{{table}}.log",
    wildcard_constraints:
        table="|".join(COMPARISON_TABLES),
    localrule: True  # `use rule` does not inherit this


rule write_comparison_summary:
    input:
        COMPARED,
    output:
        f"{COMPARISON}/summary.md",
    log:
        f"{COMPARISON}/logs/write_summary.log",
    localrule: True
    threads: 1
    resources:
        **needs.little(),
    params:
        code=code("write_comparison_summary"),
    script:
        "../scripts/write_comparison_summary.py"


rule comparison:
    input:
        expand(rules.collect_comparison_table.output, table=COMPARISON_TABLES),
        f"{COMPARISON}/figures/comparison.png",
        rules.write_comparison_summary.output,
