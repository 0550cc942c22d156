import re

import pytest
import slurm
from study import ACCURACY, TINY, Study

pytestmark = pytest.mark.slurm
each_profile = pytest.mark.parametrize("profile", ["slurm", "cluster-generic"])


class ClusterStudy(Study):
    def command(self, profile, *arguments):
        node = [f"--cores={slurm.CPUS}", "--resources", f"mem_mb={slurm.MEMORY_MB}"]
        # This Slurm keeps no accounts, which sacct would need.
        status = ["--slurm-status-command=squeue"] if profile == "slurm" else []
        snakemake = super().command(
            *arguments, f"--profile=profiles/{profile}", *node, *status, cores=0
        )
        return ["timeout", "--kill-after=10", "420", *snakemake]


@pytest.fixture(scope="module", autouse=True)
def cluster():
    with slurm.running_slurm():
        yield


def submissions():
    return len(slurm.ask("squeue", "--noheader", "--states=all", "--format=%i"))


@each_profile
def test_a_profile_gives_the_local_tables_in_few_submissions(profile, finished, tmp_path):
    study, before = ClusterStudy.new(tmp_path), submissions()
    study.run(profile, "tables")
    assert study.repeatable_tables() == finished.repeatable_tables()
    assert submissions() - before == 4  # 8 cells in two groups, the raw baseline and the recipe


@each_profile
def test_a_failing_job_is_retried_with_more_and_then_points_to_its_log(profile, tmp_path):
    study = ClusterStudy.new(tmp_path, TINY)
    study.edit(
        "rescore/readouts/ridge.py",
        "    is_dual = ",
        "    raise RuntimeError('on purpose')\n    is_dual = ",
    )
    output = study.fail(profile, ACCURACY, "--retries=1")
    logs = re.findall(
        r"results/digits/logs/\S+/classify_ridge\.log", output.partition("Error in")[2]
    )
    assert any(
        "on purpose" in (tmp_path / log).read_text() for log in logs if (tmp_path / log).exists()
    )
    first, second = slurm.ask("squeue", "--noheader", "--states=all", "--sort=i", "--format=%m")[
        -2:
    ]
    assert int(second.rstrip("M")) == 2 * int(first.rstrip("M"))
