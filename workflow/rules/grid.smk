# The paper's experiment: four jobs for each cell of the grid in each trial.

CELLS = plan.cells
CELL, CELL_LOGS = (f"{folder}/{{trial}}/{{cell}}" for folder in (WORK, LOGS))


def cell_of(wildcards):
    """The columns that open each of a cell's rows."""
    return CELLS[wildcards.cell] | {"trial": int(wildcards.trial)}


def of_every_cell(pattern):
    """From the config and never from a glob, since a removed cell's files stay on disk."""
    return expand(pattern, trial=TRIALS, cell=CELLS)


rule compile_kernels:
    """Once, so that the first jobs do not all compile the same thing."""
    output:
        touch(f"{WORK}/kernels.compiled"),
    log:
        f"{LOGS}/compile_kernels.log",
    localrule: True
    threads: 1
    resources:
        **needs.little(),
    params:
        code=code("compile_kernels"),
    script:
        "../scripts/compile_kernels.py"


rule generate_states:
    """Keeps the reservoir, the norms and the separation. The states would not fit on a disk."""
    input:
        rules.compile_kernels.output,
        split=rules.split_data.output.split,
    output:
        reservoir=f"{CELL}/reservoir.npz",
        norms=f"{CELL}/norms.npz",
        separation=f"{CELL}/separation.npz",
    log:
        f"{CELL_LOGS}/generate_states.log",
    threads: 1
    resources:
        **needs.to_generate_states(plan),
    params:
        cell=cell_of,
        options=lambda wildcards: plan.reservoir_options(cell_of(wildcards)["reservoir"]),
        study={"seed": settings.seed, "omega_step": settings.omega_step},
        code=code("generate_states"),
    script:
        "../scripts/generate_states.py"


rule classify_ridge:
    """Algorithm 1."""
    input:
        split=rules.split_data.output.split,
        reservoir=rules.generate_states.output.reservoir,
    output:
        f"{CELL}/ridge.npz",
    log:
        f"{CELL_LOGS}/classify_ridge.log",
    threads: 1
    resources:
        **needs.to_classify_ridge(plan),
    params:
        cell=cell_of,
        ridge=settings.ridge.model_dump(),
        code=code("classify_ridge"),
    script:
        "../scripts/classify_ridge.py"


rule classify_subspace:
    """Algorithm 2."""
    input:
        norms=rules.generate_states.output.norms,
    output:
        f"{CELL}/subspace.npz",
    log:
        f"{CELL_LOGS}/classify_subspace.log",
    threads: 1
    resources:
        **needs.to_classify_subspace(plan),
    params:
        cell=cell_of,
        subspace=settings.subspace.model_dump(),
        code=code("classify_subspace"),
    script:
        "../scripts/classify_subspace.py"


rule verify_bounds:
    """Fails if a bound that is proved valid is broken."""
    input:
        split=rules.split_data.output.split,
        reservoir=rules.generate_states.output.reservoir,
    output:
        f"{CELL}/bounds.npz",
    log:
        f"{CELL_LOGS}/verify_bounds.log",
    threads: 1
    resources:
        **needs.to_verify_bounds(plan),
    params:
        cell=cell_of,
        study={"seed": settings.seed, "pairs": settings.bounds.pairs},
        code=code("verify_bounds"),
    script:
        "../scripts/verify_bounds.py"
