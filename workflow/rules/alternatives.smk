# What the paper's method is set against: no reservoir at all, and the improved recipes.


rule classify_raw:
    """Algorithm 2 on the signals themselves."""
    input:
        pool=rules.load_data.output.pool,
    output:
        f"{WORK}/raw_baseline.npz",
    log:
        f"{LOGS}/classify_raw.log",
    priority: 1  # long jobs first, so that none is left to run alone at the end
    threads: 1
    resources:
        **needs.to_classify_subspace(plan, repeats=plan.raw_splits),
    params:
        split=plan.split,
        scale=plan.scale,
        splits=plan.raw_splits,
        subspace=settings.subspace.model_dump(include={"ranks", "norms"}),
        code=code("classify_raw"),
    script:
        "../scripts/classify_raw.py"


rule classify_improved:
    """The image recipe for images, and the signal recipe otherwise."""
    input:
        pool=rules.load_data.output.pool,
    output:
        f"{WORK}/{{trial}}/improved.npz",
    log:
        f"{LOGS}/{{trial}}/classify_improved.log",
    priority: 1
    threads: 1
    resources:
        **needs.to_classify_improved(plan),
    params:
        split=plan.split,
        image_shape=plan.image_shape,
        code=code("classify_improved"),
    script:
        "../scripts/classify_improved.py"


rule improved:
    input:
        f"{RESULTS}/improved.csv",
        f"{RESULTS}/figures/improved.png",
