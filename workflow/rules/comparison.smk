# Compare reservoirs with the RBF systems on the standard split of the USPS digits.
# These rules read only the config keys `comparison` and `seed`.

from rescore.paper.config import READOUTS

COMPARED_IN = f"results/{COMPARISON}"
PAPER_METHODS = ["esn", "tdr", "raw"]  # a grid of reservoirs, or the raw pixels
SYSTEMS = ["classical_rbf", "support_vector_rbf", "original", *PAPER_METHODS, "image_recipe"]
COMPARED = expand(f"{COMPARED_IN}/work/{{system}}.npz", system=SYSTEMS)
IMAGE_RECIPE = {"image_shape": (16, 16)}
ON_USPS = Work(values=9298 * 256, steps=9298 * 256, nodes=RECIPE_NODES)


def comparison_settings(*keys):
    """Return only these keys, so that an edit to another key spares the rule."""
    every = settings.comparison.model_dump() | {"seed": settings.seed}
    return {key: every[key] for key in keys}


def paper_method_settings(wildcards):
    for_reservoirs = [wildcards.kind, "lambdas"] if wildcards.kind != "raw" else []
    return comparison_settings("seed", "validation_fraction", "ranks", *for_reservoirs)


def paper_method_model(wildcards):
    return {"reservoir": "none" if wildcards.kind == "raw" else wildcards.kind}


rule load_standard_split:
    input:
        USPS_RECORD,
        REMEMBERED,
    output:
        split=f"{COMPARED_IN}/work/split.npz",
    log:
        f"{COMPARED_IN}/logs/load_standard_split.log",
    localrule: True
    params:
        data_dir=lambda _: settings.data_dir,
        code=code("load_standard_split"),
    script:
        "../scripts/load_standard_split.py"


def paper_method_work(wildcards, _):
    grid = vars(settings.comparison).get(wildcards.kind)
    if not grid:
        return ON_USPS
    return ON_USPS._replace(nodes=max(grid.nodes), fits=2 * len(grid.nodes) * len(grid.alphas))


for system, keys in {
    "support_vector_rbf": ["variance", "penalty"],
    "classical_rbf": ["seed", "kernel_counts"],
    "original": ["seed"],
    "image_recipe": ["seed"],
}.items():
    is_recipe, stem = system == "image_recipe", f"compare_{system}"

    rule:
        name:
            stem
        input:
            kernels_for(IMAGE_RECIPE) if is_recipe else [],
            counts=f"{COMPARED_IN}/work/support_vector_rbf.npz" if "kernel_counts" in keys else [],
            split=rules.load_standard_split.output.split,
        output:
            f"{COMPARED_IN}/work/{system}.npz",
        log:
            f"{COMPARED_IN}/logs/{system}.log",
        benchmark:
            f"{COMPARED_IN}/benchmarks/{system}.tsv"
        priority: 1
        resources:
            **resources(lambda *_: ON_USPS),
        params:
            settings=comparison_settings(*keys),
            recipe=IMAGE_RECIPE,
            code=model_code(stem, IMAGE_RECIPE) if is_recipe else code(stem),
            system=system,
        script:
            "../scripts/compare_{params.system}.py"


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
    resources:
        **resources(paper_method_work),
    params:
        settings=paper_method_settings,
        code=lambda w: model_code("compare_paper_method", paper_method_model(w), READOUTS),
    script:
        "../scripts/compare_paper_method.py"


FOLDERS[COMPARISON] = Folder(
    rows=COMPARED,
    tables=dict.fromkeys(TABLES[COMPARISON], rules.compare_support_vector_rbf.output)
    | {"errors": COMPARED},
    figures=("comparison",),
    config=settings.model_dump(mode="json", include={"seed", "data_dir", "comparison"}),
    has_usps=True,
)
