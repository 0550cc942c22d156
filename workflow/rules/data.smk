# From files to the prepared signals of each trial.

USPS_RECORD = "results/downloads/usps.sha256"


rule download_usps:
    output:
        record=USPS_RECORD,
    log:
        "results/downloads/usps.log",
    localrule: True  # compute nodes often have no network
    threads: 1
    resources:
        **needs.little(),
    params:
        data_dir=lambda _: settings.data_dir,
    script:
        "../scripts/download_usps.py"


rule load_data:
    input:
        [USPS_RECORD] if plan.is_usps else [],
    output:
        pool=f"{WORK}/pool.npz",
    log:
        f"{LOGS}/load_data.log",
    localrule: True
    threads: 1
    resources:
        **needs.to_copy_data(plan),
    params:
        source=plan.source | {"data_dir": settings.data_dir},
        checksums=plan.survey.checksums,
        code=code("load_data"),
    script:
        "../scripts/load_data.py"


rule split_data:
    input:
        pool=rules.load_data.output.pool,
    output:
        split=f"{WORK}/{{trial}}/split.npz",
    log:
        f"{LOGS}/{{trial}}/split_data.log",
    localrule: True
    threads: 1
    resources:
        **needs.to_copy_data(plan),
    params:
        split=plan.split,
        scale=plan.scale,
        code=code("split_data"),
    script:
        "../scripts/split_data.py"
