"""Isolation: crashes, hangs, and the worker's lifetime."""

import subprocess
import sys
import time

import psutil
import pytest

from specc.runtime.experiments import load_experiment
from specc.runtime.experiments.interface import Options
from specc.runtime.measure import case as case_module
from specc.runtime.measure.runner import run_jobs
from specc.runtime.results.store import RunFolder
from specc.schema import SpecFile


def workers(parent=None):
    children = psutil.Process(parent).children()
    return [child for child in children if "specc.runtime.measure.worker" in child.cmdline()]


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def run_three(write_spec, tmp_path):
    """Runs three sizes, doing something to the worker as the second is checked."""

    def run(interfere, **flags):
        options = Options(sizes={"n": [10, 20, 30]}, repeats=1, **flags)
        experiment = load_experiment(SpecFile(write_spec(), "chain"))
        pids = []

        def on_step(case, step):
            if step == "checking negative":
                (worker,) = workers()
                pids.append(worker.pid)
                if case.case["n"] == 20:
                    interfere(worker)

        jobs = [(experiment, case) for case in experiment.cases(options)]
        results = list(run_jobs(jobs, options, RunFolder(tmp_path / "out"), on_step))
        assert not workers()
        return results, pids

    return run


def test_a_crash_costs_one_case_and_only_then_is_the_worker_replaced(run_three, stored):
    results, pids = run_three(psutil.Process.kill)
    assert [result["status"] for result in stored()] == ["ok", "crashed", "ok"]
    assert "while running negative" in results[1].message
    assert pids[0] == pids[1] != pids[2]


def test_a_hang_costs_one_case(run_three, monkeypatch):
    monkeypatch.setattr(case_module, "GRACE_SECONDS", 0)
    results, _ = run_three(psutil.Process.suspend, timeout=3)
    assert [result.status for result in results] == ["ok", "timeout", "ok"]
    assert results[1].message == "a call of negative took more than 3 s"
    assert not results[1].samples


def test_a_spec_that_is_edited_during_a_run_is_not_measured_under_its_old_text(run_three, write_spec):
    results, _ = run_three(lambda worker: write_spec(expression="B @ A @ x"))
    assert [result.status for result in results] == ["ok", "ok", "error"]
    assert "changed after the run began" in results[2].message


@pytest.mark.parametrize("end", [psutil.Process.kill, psutil.Process.terminate])
def test_no_worker_outlives_the_runner(write_spec, tmp_path, stored, end):
    write_spec("a")
    write_spec("b", sizes={"n": 1500})
    command = [sys.executable, "-m", "specc.runtime.cli", "run", ".", "--repeats", "100"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as runner:
        assert runner.stderr.readline().startswith(b"[1/2]")
        (worker,) = workers(runner.pid)
        end(psutil.Process(runner.pid))
    deadline = time.monotonic() + 30
    while is_running(worker) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not is_running(worker)
    assert [result["status"] for result in stored()] == ["ok"]
