"""Time aeon's MiniRocket for ucr.py, in an environment that has aeon.

Each line of input names an .npz file; each line of output is its accuracy and seconds, as JSON.
"""

import json
import sys
import time

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier

for line in sys.stdin:
    with np.load(line.rstrip("\n")) as file:
        data = dict(file)
    start = time.perf_counter()
    model = MiniRocketClassifier(n_jobs=1, random_state=0).fit(data["train"], data["train_labels"])
    accuracy = np.mean(model.predict(data["test"]) == data["test_labels"])
    print(json.dumps([accuracy, time.perf_counter() - start]), flush=True)
