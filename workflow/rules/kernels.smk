# Compile the reservoirs' kernels before the jobs that need them.

from rescore.study.plan.model_code import compiled_kinds


rule compile_kernels:
    """Compile one kind's kernel once, so that the first jobs do not all compile it side by side."""
    output:
        touch(".snakemake/rescore/{kind}.compiled"),
    log:
        ".snakemake/rescore/compile_{kind}.log",
    priority: 1
    localrule: True
    threads: 1
    resources:
        **needs.little(),
    script:
        "../scripts/compile_kernels.py"


def kernels_for(values):
    """Return the inputs that make a job wait for the kernels of a model with these settings."""
    return expand(rules.compile_kernels.output, kind=compiled_kinds(values))
