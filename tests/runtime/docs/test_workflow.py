"""The GitHub Actions recipe, on a small project whose pull request breaks a function."""

import os
import site
import subprocess
import sysconfig
import venv

import yaml
from doc_examples import blocks

BENCH = """\
name: Totals
input_generator: impl.py:inputs
implementations: [{name: builtin, function: "builtins:sum"}, {name: ours, function: "project:total"}]
"""
INPUTS = "def inputs():\n    yield dict(category=(), x=100, input_args=(range(100),), input_kwargs={})\n"


def install(folder, side, source):
    """In place of the workflow's own step, an environment that sees these tests' packages."""
    venv.create(folder / f"{side}-env", symlinks=True)
    (packages,) = folder.glob(f"{side}-env/lib/*/site-packages")
    (packages / "tests.pth").write_text(f"import site; site.addsitedir({site.getsitepackages()[0]!r})\n")
    (packages / "project.py").write_text(source)


def test_the_gate_fails_and_the_summary_says_why(tmp_path):
    (tmp_path / "head/benchmarks/totals").mkdir(parents=True)
    (tmp_path / "head/benchmarks/totals/bench.yaml").write_text(BENCH)
    (tmp_path / "head/benchmarks/totals/impl.py").write_text(INPUTS)
    install(tmp_path, "base", "total = sum")
    install(tmp_path, "head", "total = max")
    summary = tmp_path / "summary"
    summary.touch()
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "GITHUB_STEP_SUMMARY": str(summary)}

    (workflow,) = blocks("github-actions.md")
    steps = {step.get("name"): step.get("run") for step in yaml.safe_load(workflow.text)["jobs"]["gate"]["steps"]}
    statuses = [
        subprocess.run(["bash", "-ec", steps[name]], cwd=tmp_path, env=environment).returncode
        for name in ("Measure", "Compare")
    ]
    assert statuses == [0, 1]
    assert "wrong" in summary.read_text("utf-8")
