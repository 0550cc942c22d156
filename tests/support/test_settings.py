import subprocess
import sys

import numpy as np
import pytest

from rescore import InputError, ReservoirClassifier
from rescore.model.settings import SETTINGS, Settings
from rescore.support.settings import either, list_of, number, one_of, whole_number


@pytest.mark.parametrize(
    "allowed, good, bad",
    [
        (whole_number(), [1, np.int8(3), 10**30], [0, 1.0, "1", None]),
        (number(above=0, at_most=1), [1, 1e-9, np.array(0.5)], [0, 1.1, np.nan, 1j, [0.5]]),
        (number(), [-1e300, np.float32(2)], [np.inf, 10**400, "1"]),
        (one_of("a", "b"), ["b"], ["A", ["a"], np.array(["a"])]),
        (list_of(whole_number(), "a pair", 2), [(1, 2), np.array([3, 4])], [[1], [0, 1], "12"]),
        (either(one_of("a"), number()), ["a", 2], ["b", None]),
    ],
)
def test_allowed_values(allowed, good, bad):
    assert all(map(allowed.accepts, good))
    assert not any(map(allowed.accepts, bad))


@pytest.mark.parametrize("name", SETTINGS)
def test_each_setting_has_a_sentence_of_help_and_refuses_nonsense_by_name(name):
    declaration = SETTINGS[name]
    assert declaration.help[0].isupper() and declaration.help.endswith(".")
    assert ReservoirClassifier().get_params()[name] == declaration.default
    with pytest.raises(InputError, match=f"The '{name}' parameter must be"):
        Settings(**{name: object()})


@pytest.mark.slow
def test_a_new_reservoir_has_its_own_leak(tmp_path):
    program = """
from dataclasses import dataclass
import numpy as np, pytest
from rescore.reservoirs.identity import RESERVOIRS, Identity
from rescore.support.settings import PartSettings, number, setting

@dataclass(frozen=True, kw_only=True)
class DripSettings(PartSettings):
    leak: float = setting(3.0, number(at_least=2), "How fast the nodes drain.")

@RESERVOIRS.add("drip", DripSettings)
@dataclass
class Drip(Identity):
    leak: float
    from_settings = classmethod(lambda cls, settings, channels, rng: cls(channels, settings.leak))

from rescore import InputError, ReservoirClassifier

def leak(**settings):
    ReservoirClassifier(**settings).fit(np.eye(4), [0, 1, 0, 1]).save("model")
    return ReservoirClassifier.load("model")._model.encoder.reservoir.leak

assert [leak(reservoir="drip"), leak(reservoir="drip", leak=5)] == [3, 5]
assert [leak(reservoir="esn"), leak(reservoir="esn", leak=0.5)] == [1, 0.5]
for kind, value in [("drip", 1.0), ("esn", 3.0)]:
    pytest.raises(InputError, leak, reservoir=kind, leak=value).match("'leak' parameter")
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
