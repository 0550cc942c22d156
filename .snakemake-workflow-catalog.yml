usage:
  mandatory-flags:
    desc: None. Install the package rescore beside Snakemake first, since every job imports it.
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true
