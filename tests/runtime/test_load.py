"""Flagging a machine that was busy."""

import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from specc.runtime.measure import load
from specc.runtime.measure.load import LoadWatch, others_seconds


@pytest.mark.parametrize(("cores", "others", "busy"), [(2, 0.1, False), (2, 0.9, True), (64, 2, False), (64, 8, True)])
def test_busy_is_judged_over_each_stretch(monkeypatch, cores, others, busy):
    monkeypatch.setattr(psutil, "cpu_count", lambda: cores)
    now = SimpleNamespace(time=0.0, used=0.0)
    watch = LoadWatch(lambda: now.used, lambda: now.time)
    now.time, now.used = 4, 4 * others
    assert watch.was_busy() == busy
    now.time += 0.01
    assert watch.was_busy() == busy
    now.time += 5
    assert not watch.was_busy()


def test_the_runs_own_workers_are_not_others(monkeypatch):
    monkeypatch.setattr(load.psutil, "cpu_times", lambda: SimpleNamespace(user=100.0, system=0.0))
    before = others_seconds()
    subprocess.run([sys.executable, "-c", "import time\nwhile time.process_time() < 0.3: pass"], check=True)
    assert others_seconds() <= before - 0.25
