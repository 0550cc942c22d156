"""Classifiers on features. Classes are numbered from 0, and a higher score is better."""

# A module of this folder and its class. Its `fit` takes features, classes and the settings that it
# names, and may name `seed`. It may offer `with_class`, and `held_out` scores that cost no refit.
READOUTS = {
    "time_ridge": "ridge:TimeRidge",
    "ridge": "tuned_ridge:TunedRidge",
    "subspace": "subspace:SubspaceReadout",
    "local_subspace": "local_subspace:LocalSubspaceReadout",
    "whitened_subspace": "whitened_subspace:WhitenedSubspaceReadout",
}
