# One job per figure. Each name is a module of rescore.figures and a caption in ../report.

HEADLINE = {"rank": settings.subspace.headline_rank}
# Per figure: its input files, and the further arguments of its `draw`.
FIGURES = {
    "architectures": ([], {}),
    "samples": (expand(rules.split_data.output.split, trial=0), plan.picture),
    "separation": (rows_of("separation"), {}),
    "accuracy": (rows_of("accuracy", "raw_baseline"), HEADLINE),
    "confusion": (rows_of("accuracy"), HEADLINE),
    "ranks": (rows_of("accuracy", "raw_baseline"), HEADLINE),
}
if "bounds" in ROWS:
    FIGURES["bounds"] = (rows_of("bounds"), {})
if "improved" in ROWS:
    FIGURES["improved"] = (rows_of("accuracy", "raw_baseline", "improved"), HEADLINE)

for figure, (files, arguments) in (FIGURES | {"comparison": (COMPARED, {})}).items():
    folder = RESULTS if figure in FIGURES else COMPARISON

    rule:
        name:
            f"plot_{figure}"
        input:
            files,
        output:
            report(
                f"{folder}/figures/{figure}.png",
                caption=f"../report/{figure}.rst",
                category="Figures",
                labels={"figure": figure},
            ),
            f"{folder}/figures/{figure}.pdf",
        log:
            f"{folder}/logs/plot_{figure}.log",
        localrule: True
        threads: 1
        resources:
            **needs.to_copy_data(plan),
        params:
            module=f"rescore.figures.{figure}",
            arguments=arguments,
            code=code("plot", f"rescore.figures.{figure}"),
        script:
            "../scripts/plot.py"


rule figures:
    input:
        expand(f"{RESULTS}/figures/{{name}}.{{kind}}", name=FIGURES, kind=["png", "pdf"]),
