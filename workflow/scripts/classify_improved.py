import numpy as np

from rescore import archive
from rescore.data.pool import Pool
from rescore.data.splits import split_rows
from rescore.estimator import ReservoirClassifier
from rescore.study.job import job

with job(snakemake):
    pool, params = archive.load_one(snakemake.input.pool, Pool), snakemake.params
    trial = int(snakemake.wildcards.trial)
    train, test = split_rows(pool.classes, pool.given, trial=trial, **params.split)
    seed = np.random.default_rng([params.split["seed"], trial]).integers(2**31)
    classifier = ReservoirClassifier(image_shape=params.image_shape, random_state=seed)
    classifier.fit(pool.signals(train), pool.classes[train])
    accuracy = classifier.score(list(pool.signals(test)), pool.classes[test])
    row = {"recipe": "image" if params.image_shape else "signal", "trial": trial}
    archive.save(snakemake.output[0], improved=[row | {"accuracy": accuracy}])
