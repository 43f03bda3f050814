"""The commands that measure nothing, and calls that are refused."""

import json
import re

import numpy as np
import pytest
from click.testing import CliRunner

from specc.runtime.cli import main


@pytest.fixture
def invoke(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["validate", "builtin:linalg"]])
def test_no_array_library_is_imported(specc, arguments):
    imports = specc(*arguments, PYTHONPROFILEIMPORTTIME="1").stderr
    assert re.search(r"\| +click$", imports, re.MULTILINE)
    assert not re.search(r"\| +(numpy|scipy|jax|torch|tensorflow)$", imports, re.MULTILINE)


@pytest.mark.parametrize("command", ["validate", "run"])
def test_every_fault_in_every_file_is_reported(invoke, write_spec, tmp_path, command):
    write_spec("shapes", expression="x @ A")
    write_spec("names", expression="A @ C")
    write_spec("good")
    done = invoke(command, ".")
    assert done.exit_code == 2
    assert sorted(re.findall(r"^(\w+)\.yaml:\d+:\d+: ", done.output, re.MULTILINE)) == ["names", "shapes"]
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--framework jaxx", "no framework 'jaxx'"),
        ("--framework jax:fast", "jax has no mode 'fast'"),
        ("--mode jit", "applies to no framework"),
        ("--size k=3", "--size k affects no spec"),
        ("--size 300", "names no size"),
        ("--size n=0", "not a whole number"),
        ("--threads 1,x", "not a whole number"),
        ("--threads 100000", "cores that can be used"),
        ("--timeout nan", "positive number of seconds"),
        ("--repeats 0", "--repeats"),
        ("-o chain.yaml/out", "cannot write results"),
    ],
)
def test_a_bad_call_is_refused_before_anything_runs(invoke, write_spec, tmp_path, flags, message):
    write_spec()
    done = invoke("run", "chain.yaml", *flags.split())
    assert (done.exit_code, message in done.output) == (2, True), done.output
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("element", "message"), [(5.0, "symmetric"), (np.nan, "nan at [0, 1]")])
def test_bad_data_is_a_bad_spec(invoke, write_spec, tmp_path, element, message):
    np.save(tmp_path / "S.npy", [[1, element], [0, 1]])
    write_spec(operands={"S": {"file": "S.npy", "properties": ["symmetric"]}}, expression="S @ S")
    done = invoke("run", "chain.yaml")
    assert done.exit_code == 2
    assert re.match(r"chain\.yaml:\d+:\d+: S\.npy", done.output)
    assert message in done.output


def test_explain_takes_sizes(invoke, write_spec):
    write_spec()
    plans = json.loads(invoke("explain", "chain.yaml", "--size", "n=10", "--json").stdout)
    assert (plans["positive"]["flops"], plans["negative"]["flops"]) == (400, 2200)
    assert "def " in invoke("explain", "chain.yaml", "--framework", "jax").stdout


def test_list_shows_specs_frameworks_and_devices(invoke):
    listing = invoke("list").stdout
    assert "specs/linalg/gemm" in listing
    assert re.search(rf"numpy +{re.escape(np.__version__)} +eager +cpu", listing)
    assert re.search(r"jax +\d\S+ +jit, eager +cpu", listing)


def test_rendering_nothing_is_an_error(invoke):
    done = invoke("render", ".")
    assert (done.exit_code, "holds no results" in done.output) == (2, True)
