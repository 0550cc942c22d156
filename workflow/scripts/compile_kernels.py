"""Compile and cache the numba code of one kind of reservoir, by running it once on a tiny input."""

import numpy as np

from rescore.model.encoder import Encoder
from rescore.model.settings import Settings
from rescore.study.runtime.job import job

with job(snakemake):
    settings, signals = Settings(reservoir=snakemake.wildcards.kind), np.zeros((1, 1, 1))
    np.asarray(Encoder.fit(settings, signals).encode(signals))
