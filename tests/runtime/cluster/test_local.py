"""Jobs through submitit's local executor, which share all but the scheduler with Slurm's."""

import csv
import os
import platform
import signal
import subprocess
import sys

import pytest

from specc import runtime

LOCAL = "--cluster", "local", "--repeats", "1", "--run-only"


def test_jobs_take_turns_and_write_into_one_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    out = tmp_path / "it's $HOME; out"
    flags = {"expression": "A @ A @ x", "threads": [1, 2], "repeats": 1, "output": out}
    rows = runtime.run("A=20x20", "x=20", cluster="local", slurm={"jobs": 5}, **flags)
    assert sorted((row["threads"], row["status"], row["node"]) for row in rows) == [
        (threads, "ok", platform.node()) for threads in (1, 2)
    ]
    assert {row["run"] for row in rows} == {rows.path.name}
    assert {result.provenance.job for result in rows.results} == {job["job"] for job in rows.jobs}
    assert [job["state"] for job in runtime.status(out)] == ["done", "done"]
    assert {row["node"] for row in csv.DictReader((out / "results.csv").read_text().splitlines())} == {platform.node()}
    assert f"<dd>{platform.node()}</dd>" in (out / rows[0]["spec"] / "results.html").read_text()


def test_only_a_lost_job_is_submitted_again(run_json, write_spec, stuck, jobs, stored, tmp_path):
    flags = write_spec(), "stuck", *LOCAL, "--slurm", "jobs=2", "--skip-existing"
    first = run_json(*flags, "--no-wait", SECRET="hunter2")
    runner = stuck()
    assert first["results"] == []
    assert jobs()[1]["state"] == "running"
    assert run_json(*flags, "--no-wait")["run"] is None

    os.kill(runner, signal.SIGKILL)
    done, lost = jobs("--wait", status=1)
    assert (done["state"], lost["state"], lost["cases"]) == ("done", "lost", ["stuck"])
    assert lost["reason"].startswith("killed")

    (tmp_path / "go").touch()
    assert [job["cases"] for job in run_json(*flags)["jobs"]] == [["stuck"]]
    assert [job["state"] for job in jobs("--wait")] == ["done", "resubmitted", "done"]
    assert [result["spec"] for result in stored()] == ["chain", "stuck"]
    assert not any(b"hunter2" in file.read_bytes() for file in (tmp_path / "out").rglob("*") if file.is_file())

    next(tmp_path.glob("out/runs/*/chain-*.json")).unlink()
    assert [job["cases"] for job in run_json(*flags)["jobs"]] == [["chain n=150"]]


def test_a_spec_that_is_edited_in_the_queue_is_not_measured(run_json, write_spec, gate, jobs, stored, tmp_path):
    specs = [write_spec(name) for name in ("kept", "edited", "gone")]
    assert [job["state"] for job in run_json(*specs, *LOCAL, "--slurm", gate, "--no-wait")["jobs"]] == ["pending"]
    write_spec("edited", expression="B @ A @ x")
    specs[2].unlink()
    (tmp_path / "go").touch()
    (job,) = jobs("--wait", status=1)
    assert job["state"] == "lost"
    assert "edited or one of its files changed" in job["reason"]
    assert "gone does not load" in job["reason"]
    assert [result["spec"] for result in stored()] == ["kept"]


def test_a_benchmarks_data_may_change_in_the_queue(run_json, stuck, tmp_path):
    with (tmp_path / "stuck/impl.py").open("a") as file:
        file.write("DATA = 'data.txt'\n")
    (result,) = run_json("stuck", *LOCAL, "--slurm", "setup=touch go stuck/data.txt")["results"]
    assert result["status"] == "ok"


def test_a_set_up_line_that_fails_ends_the_job(specc, write_spec, stored):
    done = specc("run", write_spec(), *LOCAL, "--slurm", "setup=false # no such module", status=1)
    assert "(chain n=150): failed: a set-up line failed" in done.stderr
    assert not stored()


def test_ctrl_c_leaves_the_jobs_running(write_spec, gate, jobs, tmp_path):
    command = [sys.executable, "-P", "-m", "specc.runtime.cli", "run", write_spec(), *LOCAL, "--slurm", gate]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True) as waiting:
        next(line for line in waiting.stderr if "1 pending" in line)
        os.killpg(waiting.pid, signal.SIGINT)
        assert "The jobs go on" in waiting.stderr.read()
    assert waiting.returncode == 1
    (tmp_path / "go").touch()
    assert [job["state"] for job in jobs("--wait")] == ["done"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"slurm": "partiton=a"}, "did you mean 'partition'"),
        ({"slurm": "partition"}, "KEY=VALUE"),
        ({"slurm": "partition=a\n#SBATCH --qos=b"}, "partition cannot be"),
        ({"slurm": "account=a --qos=b"}, "account cannot be"),
        ({"slurm": "time=$(date)"}, "time cannot be"),
        ({"slurm": ["time=1", "time=2"]}, "twice"),
        ({"slurm": {"cpus_per_task": 2}, "threads": 400}, "more than --slurm cpus=2"),
        ({"slurm": "time=1", "cluster": "local"}, "does not affect --cluster local"),
        ({"slurm": "time=1", "cluster": None}, "needs --cluster"),
        ({"no_wait": True, "cluster": None}, "needs --cluster"),
        ({"verify_only": True}, "stores nothing"),
        ({"output": "out/100%j"}, "cannot log to a path"),
        ({}, "sbatch is not on the path"),
    ],
)
def test_a_bad_call_submits_nothing(write_spec, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ValueError, match=message):
        runtime.run(write_spec(), **{"cluster": "slurm", **flags})
    assert not (tmp_path / "out").exists()


def test_a_result_with_no_diagnosis_does_not_stand_for_one(run_json, write_spec):
    flags = write_spec(), *LOCAL, "--skip-existing"
    run_json(*flags)
    (result,) = run_json(*flags, "--diagnose")["results"]
    assert result["findings"]


def test_without_submitit_the_extra_is_named(write_spec, monkeypatch):
    monkeypatch.setitem(sys.modules, "submitit", None)
    with pytest.raises(ValueError, match=r"\[slurm\]"):
        runtime.run(write_spec(), cluster="local")


def test_submitting_leaves_the_callers_log_open(write_spec, tmp_path):
    script = (
        "import logging; from specc.runtime import run\n"
        "logging.basicConfig(filename='mine.log', filemode='w', format='%(message)s')\n"
        f"run({str(write_spec())!r}, cluster='local', repeats=1, run_only=True)\n"
        "logging.warning('after')\n"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "mine.log").read_text() == "after\n"
