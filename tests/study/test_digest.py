from importlib import import_module
from pathlib import Path

import pytest

from rescore.model.parts import parts_of
from rescore.model.settings import Settings
from rescore.readouts.base import READOUTS
from rescore.study.plan.model_code import compiled_kinds
from rescore.study.runtime.digest import own_digest, reachable_files

SCRIPTS = Path(__file__).parents[2] / "workflow/scripts"


def file_of(module):
    return Path(import_module(module).__file__)


def test_a_users_digest_follows_the_modules_beside_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    digests = []
    for name, text in [("mine", "import numpy, gains"), ("gains", "a = 1"), ("other", "b = 2")]:
        (tmp_path / f"{name}.py").write_text(text)
        digests.append(own_digest.__wrapped__("mine"))
    assert digests[0] != digests[1] == digests[2]


def test_every_way_of_naming_one_of_our_modules_is_followed(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "from rescore.io import (\n    archive,  # a comment\n    tables,\n)\n"
        "def late():\n    import rescore.study.search.ranges\n"
        'load("rescore.study.runtime.submission")\n'
    )
    modules = ["io.archive", "io.tables", "study.search.ranges", "study.runtime.submission"]
    assert {file_of(f"rescore.{module}") for module in modules} <= reachable_files(script)


@pytest.mark.parametrize("script", ["generate_states", "classify"])
@pytest.mark.parametrize(("kind", "other"), [("esn", "tdr"), ("tdr", "esn")])
def test_a_cells_script_imports_no_readout_and_no_other_reservoir(script, kind, other):
    modules = parts_of(Settings(reservoir=kind)).modules(with_readout=False)
    files = reachable_files(SCRIPTS / f"{script}.py", *modules)
    assert file_of(f"rescore.reservoirs.{kind}") in files
    spared = [entry.part_class.__module__ for entry in READOUTS.entries.values()]
    spared += [
        f"rescore.reservoirs.{other}",
        "rescore.reservoirs.bank",
        "rescore.study.search.ranges",
    ]
    assert not files & set(map(file_of, spared))


def test_a_model_waits_for_the_kernels_of_the_reservoirs_within_it():
    assert compiled_kinds({"reservoir": "tdr"}) == ["tdr"]
    assert compiled_kinds({"image_shape": (4, 4)}) == ["esn"]
    assert compiled_kinds({"reservoir": "mine:Ring"}) == compiled_kinds({"reservoir": "none"}) == []
