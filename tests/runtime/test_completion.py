import os
import shutil
import subprocess
import sysconfig

import pytest

from specc.runtime.cli import main


def offered(monkeypatch, capsys, line):
    words = line.split(" ")
    monkeypatch.setenv("_SPECC_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"specc {line}")
    monkeypatch.setenv("COMP_CWORD", str(len(words)))
    with pytest.raises(SystemExit):
        main(prog_name="specc")
    return [item.removeprefix("plain,") for item in capsys.readouterr().out.split()]


SUITES = ["applications", "functions", "linalg", "openvx"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("sta", ["status"]),
        ("run bui", [f"builtin:{suite}" for suite in SUITES]),
        ("explain builtin:linalg/gemm", ["builtin:linalg/gemm"]),
        # As Bash splits them.
        ("run builtin :", SUITES),
        ("validate builtin : openvx/p", ["openvx/pipelines"]),
        ("run build/", ["file,build/"]),
        ("run --framework jax,t", ["jax,tensorflow", "jax,torch"]),
        ("run --framework torch:e", ["torch:eager"]),
        ("run --framework h", ["halide"]),
        ("run --slurm part", ["partition="]),
    ],
)
def test_what_is_offered(monkeypatch, capsys, line, expected):
    assert offered(monkeypatch, capsys, line) == expected


@pytest.mark.skipif(not shutil.which("bash"), reason="needs Bash")
def test_the_script_completes_in_bash():
    script = """eval "$(specc completion bash)"; COMP_WORDS=(specc run builtin : li); COMP_CWORD=4
    _specc_completion specc; echo "${COMPREPLY[@]}" """
    environment = {**os.environ, "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])}
    assert subprocess.check_output(["bash", "-c", script], env=environment, text=True) == "linalg\n"
