# Compare reservoirs with the RBF systems on the standard split of the USPS digits.
# These rules read only the config keys `comparison` and `seed`.

from rescore.study.plan.cells import PAPER_READOUTS

COMPARED_IN = f"results/{COMPARISON}"
PAPER_METHODS = [*settings.comparison.grids, "raw"]  # a grid of reservoirs, or the raw pixels
SYSTEMS = ["classical_rbf", "support_vector_rbf", "original", *PAPER_METHODS, "image_recipe"]
COMPARED = expand(f"{COMPARED_IN}/work/{{system}}.npz", system=SYSTEMS)
IMAGE_RECIPE = {"image_shape": (16, 16)}


def comparison_settings(*keys):
    """Return the seed and only these keys, so that an edit to another key spares the rule."""
    return settings.comparison.model_dump(include=set(keys)) | {"seed": settings.seed}


def paper_method_settings(wildcards):
    for_reservoirs = [wildcards.kind, "lambdas"] if wildcards.kind != "raw" else []
    return comparison_settings("validation_fraction", "ranks", *for_reservoirs)


def paper_method_model(wildcards):
    return {"reservoir": "none" if wildcards.kind == "raw" else wildcards.kind}


rule load_standard_split:
    input:
        USPS_RECORD,
    output:
        split=f"{COMPARED_IN}/work/split.npz",
    log:
        f"{COMPARED_IN}/logs/load_standard_split.log",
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
        f"{COMPARED_IN}/work/support_vector_rbf.npz",
    log:
        f"{COMPARED_IN}/logs/support_vector_rbf.log",
    benchmark:
        f"{COMPARED_IN}/benchmarks/support_vector_rbf.tsv"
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
        f"{COMPARED_IN}/work/classical_rbf.npz",
    log:
        f"{COMPARED_IN}/logs/classical_rbf.log",
    benchmark:
        f"{COMPARED_IN}/benchmarks/classical_rbf.tsv"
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
        f"{COMPARED_IN}/work/original.npz",
    log:
        f"{COMPARED_IN}/logs/original.log",
    benchmark:
        f"{COMPARED_IN}/benchmarks/original.tsv"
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
    """Run both algorithms on one kind of reservoir, or Algorithm 2 on the raw pixels."""
    input:
        lambda wildcards: kernels_for(paper_method_model(wildcards)),
        split=rules.load_standard_split.output.split,
    output:
        f"{COMPARED_IN}/work/{{kind}}.npz",
    log:
        f"{COMPARED_IN}/logs/{{kind}}.log",
    benchmark:
        f"{COMPARED_IN}/benchmarks/{{kind}}.tsv"
    wildcard_constraints:
        kind=one_of(PAPER_METHODS),
    priority: 1
    threads: 1
    resources:
        **needs.to_compare(settings.comparison),
    params:
        settings=paper_method_settings,
        code=lambda w: model_code("compare_paper_method", paper_method_model(w), PAPER_READOUTS),
    script:
        "../scripts/compare_paper_method.py"


rule compare_image_recipe:
    input:
        kernels_for(IMAGE_RECIPE),
        split=rules.load_standard_split.output.split,
    output:
        f"{COMPARED_IN}/work/image_recipe.npz",
    log:
        f"{COMPARED_IN}/logs/image_recipe.log",
    benchmark:
        f"{COMPARED_IN}/benchmarks/image_recipe.tsv"
    priority: 1
    threads: 1
    resources:
        **needs.to_compare(),
    params:
        settings=comparison_settings(),
        recipe=IMAGE_RECIPE,
        code=model_code("compare_image_recipe", IMAGE_RECIPE),
    script:
        "../scripts/compare_image_recipe.py"
