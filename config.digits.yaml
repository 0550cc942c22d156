# A quick study that needs no network: snakemake --cores 8 --configfile config.digits.yaml
dataset: digits
esn: {nodes: [10, 25], alphas: [0.3, 0.7]}
tdr: {nodes: [10, 25], alphas: [0.3, 0.7]}
subspace: {ranks: [2, 5, 10, 15, 20]}
raw_baseline: {splits: 10}
