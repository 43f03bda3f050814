"""Starting a spec, formulas with no file, and warnings."""

import json

import jsonschema
import numpy as np
import pytest
import yaml


@pytest.mark.parametrize(
    ("kind", "file"), [("expression", "my: 1e3.yaml"), ("graph", "my: 1e3.yaml"), ("benchmark", "my: 1e3/bench.yaml")]
)
def test_a_new_spec_runs_fits_its_schema_and_overwrites_nothing(specc, run_json, stored, tmp_path, kind, file):
    specc("new", kind, "my: 1e3")
    spec = tmp_path / file
    assert specc("validate", file).stderr == ""
    assert {result["status"] for result in run_json(file, "--repeats", 1)["results"]} == {"ok"}
    assert stored()[0]["about"]["name"] == "my: 1e3"

    text = spec.read_text()
    own = json.loads(spec.with_name(text.splitlines()[0].partition("$schema=")[2]).read_text())
    for schema in (own, json.loads(specc("schema").stdout)):
        jsonschema.validate(yaml.safe_load(text), schema)
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(yaml.safe_load(text) | {"name": ["a", "list"]}, schema)

    spec.write_text("mine")
    assert "already exists" in specc("new", kind, "my: 1e3", status=2).stderr
    assert spec.read_text() == "mine"


@pytest.mark.parametrize("name", ["..", "a\x7f", "a\udcff"])
def test_a_name_that_no_spec_can_hold_writes_nothing(specc, tmp_path, name):
    assert "is no name for a spec" in specc("new", "graph", name, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_every_key_of_the_schema_has_a_description(specc):
    def undescribed(part):
        if isinstance(part, dict) and part.get("additionalProperties") is False:
            yield from (key for key, value in part["properties"].items() if not value.get("description"))
        for inner in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
            yield from undescribed(inner)

    assert list(undescribed(json.loads(specc("schema").stdout))) == []


def test_explain_needs_no_file(specc):
    plans = json.loads(specc("explain", "-e", "A @ B @ x", "A=1000x1000", "B=1000x1000", "x=1000", "--json").stdout)
    assert (plans["positive"]["flops"], plans["negative"]["flops"]) == (4e6, 2e9 + 2e6)


def test_explain_gives_the_source_of_the_mode_that_is_named(specc):
    def source(framework):
        done = specc("explain", "-e", "logdet(A)", "A=9x9", "--framework", framework, "--json")
        return json.loads(done.stdout)["positive"]["source"]

    assert "slogdet" in source("tensorflow") and "qr(" in source("tensorflow:xla")


def test_run_takes_properties_values_and_data_with_no_file(run_json, stored, tmp_path):
    np.save(tmp_path / "y.npy", np.arange(30.0))
    operands = "S=30x30:spd", "y=y.npy", "a=0.5", "b=scalar:positive"
    (result,) = run_json("-e", "np.linalg.inv(a * b * S) @ y", *operands, "--repeats", 1)["results"]
    assert result["status"] == "ok" and result["spec"].startswith("inline/")
    assert "potrf" in stored()[0]["variants"]["positive"]["kernels"]


@pytest.mark.parametrize(
    ("operands", "message"),
    [
        (["A=3x4", "x=3"], "<spec expression>:1:3: cannot multiply A (3 × 4) by x (3)"),
        (["A=3x", "x=3"], "cannot read 'A=3x': write A=1000x1000"),
        (["A=3x3", "A=3x3"], "operand A is given twice"),
        (["A=3x3:spdd", "x=3"], "did you mean 'spd'"),
        (["A=3x3", "x=3", "--framework", "halide"], "halide runs only graphs"),
        (["spec.yaml"], "'spec.yaml' is no operand"),
    ],
)
def test_a_bad_formula_or_operand_is_a_bad_call(specc, operands, message):
    assert message in specc("explain", "-e", "A @ x", *operands, status=2).stderr


@pytest.mark.parametrize(
    ("expression", "warnings"),
    [
        ("A @ B @ x", []),
        ("y = A @ B @ x\n- B @ A @ x", ["no output depends on this value"]),
        ("y = x\nfor i in range(2):\n  y = A @ B @ y + x\n  x = -x\ny", []),
        ("A @ B", ["no output depends on operand x"]),
        ("A @ B @ x - A[0]", ["both sides are stretched: 150 × 1 with 150 gives 150 × 150"]),
        ("A**-1 @ B @ x", ["** -1 is the reciprocal of each element"]),
        ("A @ B @ x - A[0][None, :]", []),
        ("A * B * x", ["both references are the same, so any verdict will be inconclusive"]),
    ],
)
def test_validate_warns_and_still_passes(specc, write_spec, expression, warnings):
    lines = specc("validate", write_spec(expression=expression)).stderr.splitlines()
    assert [line.partition(": warning: ")[2] for line in lines if ": warning: " in line] == warnings


def test_the_limit_on_a_sweep_holds_for_the_flag_too(specc, write_spec):
    spec, values = write_spec(sizes={"n": 5, "m": list(range(1, 101))}), ",".join(map(str, range(1, 102)))
    assert "more than 10,000 cases" in specc("run", spec, "--size", f"n={values}", status=2).stderr
