import numpy as np

from rescore.io import archive
from rescore.study.classification.cell_job import _packed, stored_features


def test_packed_norms_take_half_the_room_and_keep_nine_digits_in_any_unit(tmp_path):
    norms = np.random.default_rng(0).random((5000, 4)) * [1e-12, 1, 1e30, 0] + [0, 0, 0, 7]
    archive.save(path := tmp_path / "features.npz", train=_packed(norms.copy()), test=norms[:2])
    stored = stored_features(path)
    assert path.stat().st_size < 0.52 * norms.nbytes
    assert (np.abs(stored["train"] - norms) <= 2e-10 * np.ptp(norms, axis=0)).all()
    np.testing.assert_array_equal(stored["test"], norms[:2])
