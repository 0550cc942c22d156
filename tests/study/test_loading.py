import numpy as np
import pytest

from rescore import InputError
from rescore.data.pool import Pool
from rescore.study.classification.loading import check_folded_lengths
from rescore.study.config.keys import Source

TRACES = Source(path="traces.csv", virtual_nodes=5, lead_in=3)


def pool(*lengths):
    return Pool(np.zeros((sum(lengths), 1)), np.array(lengths), np.arange(len(lengths)), [], None)


def test_traces_must_fold_into_as_many_steps_as_were_played():
    inputs = pool(9, 10, 12)
    for played in (inputs, pool(10, 10, 10)):
        check_folded_lengths(played, TRACES, inputs)
    with pytest.raises(InputError, match="Trace 1 has 103 samples, but 53 are expected"):
        check_folded_lengths(pool(20, 20, 20), TRACES, inputs)
