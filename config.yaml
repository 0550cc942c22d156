# The paper's study. Edit a value and run `snakemake --cores 8` again, and only the work that
# depends on it is repeated. docs/configuration.md explains every key, and docs/glossary.md the terms.

seed: 0
trials: 1 # Each trial draws its own split of the data and its own random reservoirs.
dataset: usps # A name under `datasets`, a list of such names, or null to run only the tasks.
tasks: [] # Sequence tasks such as narma10, or recorded devices. config.tasks.yaml is an example.
baseline_features: 104 # The most features that a tap filter, the baseline of a task, may have.
measurement_noise: [] # Noise levels at which the tasks also test each simulated reservoir.
console: brief # With `jobs`, Snakemake prints its usual lines on every job.
data_dir: data # Downloads go here. Without a network, put copies here by hand.

datasets:
  usps: # The paper's 11,000 handwritten digits.
    builtin: usps
    split: {train_per_class: 400}
    scale: none
    validation: {algorithm_1: false} # This keeps the run short.
  usps_standard: # The standard split into 7291 training and 2007 test digits.
    builtin: usps_standard
    scale: none
    validation: {algorithm_1: false}
  digits: # scikit-learn's 8x8 digits, which need no network. config.digits.yaml runs them.
    builtin: digits
    split: {train_per_class: 100}
    scale: none
  # mine: # Your own signals.
  #   path: recordings.csv # Or give `train` and `test`. Each is a path or {url: ..., sha256: ...}.

activation: sin # The non-linear function of each node. docs/settings.md lists the others.
omega_step: 1 # The state is read at every so many samples. The paper calls these times Omega.

# The paper's two grids. Every number of nodes is run with every input gain (alpha).
esn: # Echo state networks. Write `esn: null` to leave them out.
  nodes: [10, 25, 50, 100]
  alphas: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
  radius: null # The spectral radius. With null, it is the paper's 0.9999 (1 - alpha).
  density: 0.2 # The share of the possible links between nodes that exist.
  distribution: normal # The links' weights are drawn from this distribution.

tdr: # Time-delay reservoirs. Write `tdr: null` to leave them out.
  nodes: [25, 50, 100, 400]
  alphas: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
  beta: null # The strength of the feedback. With null, it is the paper's 0.9999 (1 - alpha).

reservoirs: {} # Further reservoirs, including your own. config.reservoirs.yaml is an example.

ridge: # The paper's Algorithm 1, which trains output weights for each time by ridge regression.
  lambdas: [1e-4, 1e-10] # The ridge penalties to try.
  time_weights: null # One weight for each time in Omega. With null, all times count equally.

subspace: # The paper's Algorithm 2, which picks the class whose subspace lies closest.
  ranks: [1, 2, 5, 10, 15, 20, 30, 40] # The dimensions of the subspaces to try, the paper's R.
  headline_rank: 15 # The accuracy figure and the paper's claims use this rank.
  norms: [squared, plain] # The paper's Eq. 5 squares the state's norm, but its abstract does not.

validation: # Held-out training signals choose the rank, each reservoir's settings and best.model.
  folds: 5
  enough: 500 # No further fold runs once this many signals have been held out.
  algorithm_1: true # With false, Algorithm 1 is not validated. That is faster, but it cannot win.

raw_baseline: # Algorithm 2 on the signals themselves, with no reservoir.
  splits: 100 # It is repeated on this many random splits.

bounds: # The paper's theorems bound how far apart the states of two similar signals can be.
  pairs: 200 # They are checked on this many pairs of signals from the same class.

comparison: # With RBF systems on the standard split. It runs when `dataset` is a USPS set.
  variance: 38.4 # The variance of the support-vector machines' Gaussian kernel.
  penalty: 100 # Their penalty C.
  kernel_counts: ours # The classical system's size follows `ours` or the `published` support vectors.
  validation_fraction: 0.2 # This share of the training set chooses among the settings below.
  esn: {nodes: [100], alphas: [0.1, 0.5, 0.9]}
  tdr: {nodes: [400], alphas: [0.1, 0.5]}
  lambdas: [1e-4, 1e-10]
  ranks: [10, 15, 20, 25, 30, 40]
