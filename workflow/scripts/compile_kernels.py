import numpy as np

from rescore.model.encoder import Encoder
from rescore.model.settings import Settings
from rescore.study.job import job

with job(snakemake):
    signals = np.zeros((1, 1, 1))
    for kind in snakemake.params.kinds:
        np.asarray(Encoder.fit(Settings(reservoir=kind), signals).encode(signals))
