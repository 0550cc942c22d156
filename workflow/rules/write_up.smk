# The summary, the record of how it came about, and the results page of the docs.


rule write_summary:
    input:
        rows_of(*ROWS),
    output:
        f"{RESULTS}/summary.md",
    log:
        f"{LOGS}/write_summary.log",
    localrule: True
    threads: 1
    resources:
        **needs.little(),
    params:
        study=HEADLINE
        | {"name": settings.dataset, "about": plan.describe(), "figures": list(FIGURES)},
        code=code("write_summary"),
    script:
        "../scripts/write_summary.py"


rule record_provenance:
    input:
        rules.write_summary.output,
    output:
        config=f"{RESULTS}/resolved_config.yaml",
        versions=f"{RESULTS}/versions.txt",
        checksums=f"{RESULTS}/checksums.txt",
    log:
        f"{LOGS}/record_provenance.log",
    localrule: True
    threads: 1
    resources:
        **needs.little(),
    params:
        config=settings.model_dump(mode="json"),
        checksums=plan.survey.checksums,
    script:
        "../scripts/record_provenance.py"


# The sample images stay out of the docs, since the USPS digits have no known licence.
DOCS_FIGURES = [name for name in FIGURES if name != "samples"]


rule docs:
    """Regenerate docs/results.md and its pictures."""
    input:
        pages=[*rules.write_summary.output, *rules.write_comparison_summary.output],
        figures=[
            *expand(f"{RESULTS}/figures/{{name}}.png", name=DOCS_FIGURES),
            f"{COMPARISON}/figures/comparison.png",
        ],
    output:
        page="docs/results.md",
        figures=expand("docs/figures/{name}.png", name=[*DOCS_FIGURES, "comparison"]),
    log:
        f"{LOGS}/docs.log",
    localrule: True
    threads: 1
    resources:
        **needs.little(),
    script:
        "../scripts/write_docs.py"
