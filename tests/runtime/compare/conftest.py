import random
from dataclasses import replace
from itertools import count

import pytest

from specc.runtime.results.model import About, Machine, Provenance, Result, Settings
from specc.runtime.results.store import RunFolder

MACHINE = Machine("bench", "Linux", "A processor", 4, 2**34)
SETTINGS = Settings(None, "cpu", 1, None, "warm", None)


@pytest.fixture
def make():
    """A function benchmark's result, with a seeded speed for each worker and less noise within it."""
    generator, ticks = random.Random(0), count()

    def result(seconds=1e-3, *, x=1, name="numba", spread=0.005, speeds=None, settings=None, where=None, **changes):
        speeds = speeds or [generator.lognormvariate(0, spread) for _ in range(5)]
        samples = [seconds * speed * generator.lognormvariate(0, 0.002) for speed in speeds for _ in range(3)]
        made = Result(
            spec="sum",
            kind="benchmark",
            framework=name,
            case={"category": [], "x": x},
            settings=replace(SETTINGS, **settings or {}),
            run="run",
            created=f"2027-01-02T12:00:00.{next(ticks):06}+00:00",
            fingerprint="f",
            status="ok",
            about=About("Sum"),
            samples={name: samples},
            workers={name: [worker for worker in range(len(speeds)) for _ in range(3)]},
            provenance=Provenance(**{"machine": MACHINE, **(where or {})}),
        )
        if changes.get("status", "ok") != "ok":
            changes |= {"samples": {}, "workers": {}}
        return replace(made, **changes)

    return result


@pytest.fixture
def store(tmp_path):
    """Writes results as a new run of a results folder, and returns the run's path."""

    def write(folder, *results):
        run = RunFolder(tmp_path / folder)
        for result in results:
            run.save(replace(result, run=run.name))
        return run.path

    return write


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """The command in this process, which is enough where no worker starts."""
    from click.testing import CliRunner

    from specc.runtime.cli import main

    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, status=0):
        done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return invoke
