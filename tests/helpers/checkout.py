"""A copy of the checkout, in which a test runs Snakemake as a user would."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import yaml
from snakemake.utils import update_config

from rescore.study.runtime.template import copy_template

CHECKOUT = Path(__file__).parents[2]
SMALL = "config.digits.yaml"
# These edits leave two cells or one, for tests of how a run goes and not of what it finds.
TINY = "{esn: {nodes: [10], alphas: [0.3]}, tdr: {nodes: [10], alphas: [0.3]}}"
ONE_CELL = "{esn: {nodes: [10], alphas: [0.3]}, tdr: null}"
ACCURACY = "results/digits/accuracy.csv"
# The examples of the contributors' page.
NEW_SETTING, NEW_READOUT, NEW_RESERVOIR = re.findall(
    r"```python\n(.*?)```", (CHECKOUT / "docs/contributing.md").read_text("utf-8"), re.DOTALL
)


class Study:
    """A study folder that has its own copy of the package, which a test may edit."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PIP_INDEX_URL": "file:///nowhere",  # No test may download the USPS digits.
        }
        # Without bytecode, every job would compile the package anew.
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)

    @classmethod
    def new(cls, folder, edits="{}"):
        copy_template(folder)
        shutil.copytree(CHECKOUT / "rescore", folder / "rescore")
        return cls(folder).configure(edits)

    def copy(self, folder):
        shutil.copytree(self.folder, folder)
        return Study(folder)

    def configure(self, edits):
        config = yaml.safe_load((self.folder / SMALL).read_text())
        update_config(config, yaml.safe_load(edits))
        (self.folder / SMALL).write_text(yaml.safe_dump(config))
        return self

    def with_new_reservoir(self):
        """Add the kind `leaky`, as the contributors' page says to."""
        (self.folder / "rescore/reservoirs/leaky.py").write_text(NEW_RESERVOIR, "utf-8")
        return self

    def touch_code(self, *paths):
        """Edit these files of the package in a way that changes no result."""
        for path in paths:
            with (self.folder / "rescore" / path).open("a") as file:
                file.write("# edited\n")
        return self

    def edit(self, path, old, new):
        text = (self.folder / path).read_text()
        assert old in text
        (self.folder / path).write_text(text.replace(old, new))

    def command(self, *arguments, cores=2):
        cores = [f"--cores={cores}"] if cores else []
        return ["snakemake", *arguments, *cores, "--configfile", SMALL]

    def planned(self, *arguments):
        """Return how many jobs of each rule a dry run shows."""
        self.run(*arguments, "--dry-run")
        return Counter(re.findall(r"(?m)^(?:local)?rule (\w+):", self.output))

    def start(self, command):
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            # Tests that were started in the background would pass on that SIGINT is ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def run(self, *arguments, **options):
        """Run Snakemake, and return how many jobs of each rule ran, going by their logs."""
        before = self._logs()
        process = self.start(self.command(*arguments, **options))
        self.output = process.communicate()[0]
        assert process.returncode == 0, self.output
        return Counter(path.stem for path, _ in self._logs() - before)

    def fail(self, *arguments, **options):
        """Run Snakemake, require it to fail, and return what it printed."""
        process = self.start(self.command(*arguments, **options))
        output = process.communicate()[0]
        assert process.returncode != 0, output
        return output

    def table(self, name, dataset="digits"):
        return pd.read_csv(self.folder / "results" / dataset / f"{name}.csv")

    def repeatable_tables(self):
        paths = self.folder.glob("results/*/*.csv")
        return {
            f"{x.parent.name}/{x.name}": x.read_bytes() for x in paths if "timing" not in x.name
        }

    def _logs(self):
        return {(path, path.stat().st_mtime_ns) for path in self.folder.glob("results/**/*.log")}
