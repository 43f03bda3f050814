import json
import os
import shutil
import subprocess
import sys

import pytest
import yaml
from own_slurm import slurm, slurm_daemons  # noqa: F401 (fixtures)

CHAIN = {
    "kind": "expression",
    "name": "A chain",
    "sizes": {"n": 150},
    "operands": {"A": ["n", "n"], "B": ["n", "n"], "x": ["n", 1]},
    "expression": "A @ B @ x",
    "optimize": ["chain"],
}


@pytest.fixture
def write_spec(tmp_path):
    """Writes a small matrix chain, with any keys replaced."""

    def write(stem="chain", **changes):
        path = tmp_path / f"{stem}.yaml"
        path.write_text(yaml.safe_dump({**CHAIN, **changes}, sort_keys=False))
        return path

    return write


@pytest.fixture
def specc(tmp_path):
    """Runs the real command in the test's folder."""

    def run(*arguments, status=0, **environment):
        done = subprocess.run(
            [sys.executable, "-P", "-m", "specc.runtime.cli", *map(str, arguments)],
            cwd=tmp_path,
            env={**os.environ, **environment},
            capture_output=True,
            encoding=environment.get("PYTHONIOENCODING", "utf-8"),
        )
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def run_json(specc):
    return lambda *arguments, **options: json.loads(specc("run", *arguments, "--json", **options).stdout)


@pytest.fixture
def stored(tmp_path):
    """The result files written so far, oldest first."""

    def read():
        documents = [json.loads(path.read_text()) for path in tmp_path.glob("out/runs/*/*.json")]
        return sorted(documents, key=lambda document: document["created"])

    return read


@pytest.fixture
def page():
    """A page of real Chromium, on which any console error fails the test."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    complaints = []
    with playwright.sync_playwright() as driver:
        opened = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        opened.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        opened.on("pageerror", lambda error: complaints.append(error))
        yield opened
    assert not complaints
