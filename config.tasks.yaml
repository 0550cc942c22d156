# Reservoirs and baselines on the standard sequence tasks. docs/task-definitions.md defines every task.
#   snakemake --cores 8 --configfile config.tasks.yaml
dataset: null # runs no classification
trials: 5 # each has its own data and its own reservoirs

tasks:
  - narma10
  - mackey_glass
  - mackey_glass_84
  - lorenz
  - laser # downloads the package that holds the recording, once
  - channel
  - parity
  # - {name: demand, path: load.csv, target: megawatts, horizon: 24} # a series of your own

reservoirs: # a mapping is a range to search, and a list is swept
  tuned:
    kind: esn
    nodes: [100]
    activation: tanh
    input_weights: uniform
    alphas: {low: 0.01, high: 2, log: true}
    radius: {low: 0.1, high: 1.3}
    bias: {low: 0.01, high: 2, log: true}
    search: 60 # how many settings to try, each scored on validation data
  designed: {kind: tdr, nodes: [25], alphas: [0.5], mask: designed, mask_search: 150}
  # ring: {kind: "workflow.examples.ring:PhaseRing", nodes: [100], alphas: [0.1, 0.5], phase: 0.6}
