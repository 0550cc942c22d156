import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_imports_point_one_way():
    linter = Path(sys.executable).with_name("lint-imports")
    done = subprocess.run([linter, "--no-cache"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_papers_algorithms_need_no_library_that_is_slow_to_import():
    program = """
import sys, numpy as np
from rescore.model.model import Model, Settings
for readout in ("ridge", "subspace"):
    Model.fit(Settings(readout=readout, nodes=3), np.eye(4)[..., None], np.arange(4) % 2)
print(*{"pandas", "seaborn", "sklearn"} & sys.modules.keys())
"""
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)  # fills the kernel cache
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT).split() == []
