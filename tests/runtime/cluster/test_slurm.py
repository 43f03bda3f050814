"""Jobs on a real Slurm."""

from dataclasses import replace

import pytest

from specc import runtime
from specc.runtime.cluster.ledger import ledgers_in
from specc.runtime.cluster.schedulers import Slurm

pytestmark = pytest.mark.slurm
SLURM = "--cluster", "slurm", "--repeats", "1", "--run-only"


def endings(folder):
    return [(job["state"], job["reason"]) for job in runtime.status(folder)]


def test_an_array_is_held_to_the_sites_size_and_gets_what_was_asked(slurm, run_json, write_spec, tmp_path):
    out = tmp_path / 'it\'s #1 "$HOME"'
    keys = "partition=other", "time=5", "setup=export OMP_PLACES=cores", "setup=cd /"
    flags = write_spec(), *SLURM, "--size", "n=10,20,30,40", "-o", out, "-s", *(f"--slurm={key}" for key in keys)
    document = run_json(*flags, SBATCH_PARTITION="main")
    assert sorted((each["case"]["n"], each["status"], each["node"]) for each in document["results"]) == [
        (size, "ok", "node1") for size in (10, 20, 30, 40)
    ]
    assert [(job["job"].partition("_")[2], job["state"]) for job in document["jobs"]] == [(i, "done") for i in "012"]
    made = [result.provenance for result in runtime.load_results(out / "runs" / document["run"]).results]
    assert {(each.machine.host, each.environment["OMP_PLACES"]) for each in made} == {("trial/other", "cores")}
    described = slurm("scontrol", "show", "job", document["jobs"][0]["job"]).split()
    assert {"TimeLimit=00:05:00", "OverSubscribe=NO", "NumCPUs=2", "Requeue=0"} <= set(described)
    assert run_json(*flags)["run"] is None


def test_a_cancelled_job_is_reported_and_alone_submitted_again(
    slurm, run_json, write_spec, stuck, stored, tmp_path, monkeypatch
):
    flags = write_spec("a"), "stuck", write_spec("z"), *SLURM, "--skip-existing"
    _, running, pending = (job["job"] for job in run_json(*flags, "--no-wait")["jobs"])
    stuck()
    assert [state for state, _ in endings(tmp_path / "out")] == ["done", "running", "pending"]
    assert run_json(*flags, "--no-wait", SQUEUE_PARTITION="other")["run"] is None

    slurm("scancel", pending)
    slurm("scancel", running)
    runtime.status(tmp_path / "out", wait=True)
    assert endings(tmp_path / "out") == [("done", None), ("lost", "cancelled"), ("lost", "cancelled")]
    with monkeypatch.context() as forgetful:
        forgetful.setattr(Slurm, "sightings", lambda *_: {})
        assert endings(tmp_path / "out")[1] == ("lost", "cancelled")
        assert endings(tmp_path / "out")[2][1].startswith("cancelled before it started")

    (tmp_path / "go").touch()
    assert [job["cases"] for job in run_json(*flags)["jobs"]] == [["stuck"], ["z n=150"]]
    assert [(result["spec"], result["status"]) for result in stored()] == [("a", "ok"), ("stuck", "ok"), ("z", "ok")]


def test_a_job_that_times_out_is_reported(slurm, run_json, stuck, stored, tmp_path, monkeypatch):
    (job,) = run_json("stuck", *SLURM, "--slurm", "time=5", "--no-wait")["jobs"]
    stuck()
    # Slurm's shortest limit is a minute.
    slurm("scontrol", "update", f"job={job['job']}", "EndTime=now")
    runtime.status(tmp_path / "out", wait=True)
    assert endings(tmp_path / "out") == [("lost", "timed out")]
    monkeypatch.setattr(Slurm, "sightings", lambda *_: {})
    assert endings(tmp_path / "out") == [("lost", "timed out")]
    assert not stored()


def test_a_failed_node_is_reported(slurm, run_json, stuck, tmp_path):
    run_json("stuck", *SLURM, "--no-wait")
    stuck()
    slurm("scontrol", "update", "node=node1", "state=down", "reason=trial")
    runtime.status(tmp_path / "out", wait=True)
    slurm("scontrol", "update", "node=node1", "state=resume")
    assert endings(tmp_path / "out") == [("lost", "node failed")]


def test_the_default_threads_are_those_of_the_job(slurm, run_json, stuck, tmp_path):
    (tmp_path / "go").touch()
    (result,) = run_json("stuck", *SLURM, "--slurm", "exclusive=false")["results"]
    assert result["settings"]["threads"] == 1


def test_a_refusal_is_passed_on(slurm, specc, write_spec, tmp_path):
    assert specc("run", write_spec(), *SLURM, "--slurm=partition=none", status=2).stderr.count("invalid partition") == 1
    assert not any((tmp_path / "out/runs").iterdir())


def test_a_job_that_fits_no_node_is_not_waited_for(slurm, specc, write_spec, tmp_path):
    complaint = specc("run", write_spec(), *SLURM, "--threads", "64", status=2).stderr
    assert "cannot start as it was asked for (PartitionConfig)" in complaint
    slurm(*complaint.rpartition("cancel it with: ")[2].split())
    assert endings(tmp_path / "out") == [("lost", "cancelled")]


def test_jobs_that_cannot_be_asked_after_are_not_called_lost(slurm, run_json, specc, write_spec, jobs, tmp_path):
    run_json(write_spec(), *SLURM, "--slurm", "begin=now+1hour", "--no-wait")
    assert endings(tmp_path / "out") == [("pending", "BeginTime")]
    assert [job["state"] for job in jobs(PATH="")] == ["unknown"]
    assert "scontrol is not on the path" in specc("status", "--wait", PATH="", status=2).stderr
    (ledger,) = ledgers_in(tmp_path / "out")
    ledger.write_submission(replace(ledger.submission(), site="elsewhere"))
    assert endings(tmp_path / "out") == [("unknown", "it was submitted to elsewhere, and this is trial")]
