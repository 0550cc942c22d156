from rescore import archive
from rescore.analysis.comparison import error_row
from rescore.data.pool import Split
from rescore.estimator import ReservoirClassifier
from rescore.study.job import job

with job(snakemake):
    split, seed = archive.load_one(snakemake.input.split, Split), snakemake.params.settings["seed"]
    classifier = ReservoirClassifier(image_shape=(16, 16), random_state=seed)
    classifier.fit(split.train, split.train_classes)
    row = error_row("image_recipe", classifier.decision_function, split, {})
    archive.save(snakemake.output[0], errors=[row])
