import shutil
from pathlib import Path

import pytest
import slurm
from checkout import Study

pytestmark = pytest.mark.slurm
PROFILES = ["slurm", "cluster-generic"]
each_profile = pytest.mark.parametrize("profile", PROFILES)
CAP_MB = 1000  # as much as the rule `greedy` asks for at first


class ClusterStudy(Study):
    def command(self, profile, *arguments):
        snakemake = super().command(
            *arguments,
            f"--profile=profiles/{profile}",
            "--seconds-between-status-checks=2",
            cores=0,
        )
        return ["timeout", "--kill-after=10", "600", *snakemake]

    def memory_asked(self):
        """By each submission from this folder, in turn."""
        queue = slurm.ask("squeue", "--noheader", "--states=all", "--sort=i", "--format=%m %Z")
        jobs = zip(queue[::2], queue[1::2], strict=True)
        return [int(size.rstrip("M")) for size, folder in jobs if Path(folder) == self.folder]


@pytest.fixture(scope="module", autouse=True)
def cluster():
    with slurm.running_slurm():
        yield


def side_by_side(studies, *arguments):
    """Run each profile's study, since most of that is waiting."""
    runs = {name: study.start(study.command(name, *arguments)) for name, study in studies.items()}
    for name, run in runs.items():
        studies[name].output, studies[name].status = run.communicate()[0], run.returncode
    return studies


@pytest.fixture(scope="module")
def killed(tmp_path_factory):
    studies = {name: ClusterStudy.new(tmp_path_factory.mktemp(name)) for name in PROFILES}
    for study in studies.values():
        shutil.copy(Path(__file__).with_name("killed.smk"), study.folder / "Snakefile")
    studies["cluster-generic"].edit("profiles/cluster-generic/config.yaml", "16000", str(CAP_MB))
    return side_by_side(studies, "--keep-going", "--retries=1")


@each_profile
def test_a_job_out_of_time_is_retried(killed, profile):
    assert "TIMEOUT" in killed[profile].output and (killed[profile].folder / "slow").exists()


@each_profile
def test_a_job_out_of_memory_is_retried_with_more_than_the_cap(killed, profile):
    study = killed[profile]
    assert "Error in rule greedy" in study.output and (study.folder / "greedy").exists()
    assert max(study.memory_asked()) == 2 * CAP_MB
    assert "memory limit" in study.output or profile == "slurm"  # which names only its log


@each_profile
def test_a_job_that_is_always_cancelled_fails_the_run_and_says_so(killed, profile):
    assert killed[profile].status == 1 and "CANCELLED" in killed[profile].output


@pytest.mark.parametrize("profile, most", [("slurm", 1), ("cluster-generic", 2)])
def test_a_submission_runs_as_many_jobs_at_once_as_it_has_memory_for(killed, profile, most):
    at_once = [int(path.read_text()) for path in killed[profile].folder.glob("turns/?")]
    assert len(at_once) == 4 and max(at_once) == most
    assert most * 450 in killed[profile].memory_asked()


OWN_STUDY = """
dataset: [shapes, chirps]
datasets:
  shapes: {builtin: shapes, split: {train_per_class: 20}, esn: {nodes: [10], alphas: [0.5]}}
  chirps: {builtin: chirps, split: {train_per_class: 20}}
esn: null
tdr: null
tasks: [narma10]
baseline_features: 9
reservoirs:
  ring: {kind: "workflow.examples.ring:PhaseRing", nodes: [10], phase: [0.1], readout: subspace}
  new: {kind: leaky, nodes: 9, leak: {low: 1, high: 3}, search: 2, features: pooled, readout: ridge}
"""


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    studies = {
        name: ClusterStudy.new(tmp_path_factory.mktemp(name), OWN_STUDY) for name in PROFILES
    }
    studies["local"] = Study.new(tmp_path_factory.mktemp("local"), OWN_STUDY)
    for study in studies.values():
        study.with_new_reservoir()
    studies["local"].run("tables")
    return studies | side_by_side({name: studies[name] for name in PROFILES}, "tables")


@each_profile
def test_a_profile_gives_the_local_tables(studied, profile):
    study, local = studied[profile], studied["local"].repeatable_tables()
    assert study.status == 0, study.output
    assert study.repeatable_tables() == local and b"ring" in local["overview/pairs.csv"]
    assert b"\nnew," in local["shapes/accuracy.csv"] and b",new," in local["tasks/standings.csv"]
