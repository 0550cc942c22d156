# From the checkout: micromamba create -f environment.yml && micromamba activate rescore
name: rescore
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - h5py>=3.11
  - matplotlib-base>=3.9
  - numba>=0.62,<0.69
  - numpy>=2.0
  - pandas>=2.2
  - scikit-learn>=1.6
  - scipy>=1.13
  - seaborn-base>=0.13.2
  - pip
  - pip:
      - snakemake[reports]==9.27.2 # not on conda-forge
      - --editable .
