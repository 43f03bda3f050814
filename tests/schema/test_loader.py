import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from specc.schema import OPTIMIZATIONS, SpecError, json_schema, load_spec, read_spec

FULL = """\
kind: expression
name: Größe
description: "*Markdown*"
group: Regression
dtype: float32
sizes: {n: 30, m: [5, 10]}
operands:
  X: [n, m - 1]
  S: &square {shape: [n, n], properties: [spd]}
  T: {<<: *square, properties: [diagonal]}
  c: {value: 0.5}
expression: |
  y = c * S @ T @ X
outputs: [y]
optimize: [chain, cse]
positive: 'y = X'
negative: "y = -X"
tolerance: 0.001
interfaces: [einsum, matmul]
"""


def values(texts):
    return [text.value for text in texts]


def assert_is_full(spec):
    assert (spec.name, spec.description, spec.group, spec.dtype) == (
        "Größe",
        "*Markdown*",
        "Regression",
        "float32",
    )
    assert spec.sizes == {"n": (30,), "m": (5, 10)}
    assert {name: (values(it.dimensions), values(it.properties), it.value) for name, it in spec.operands.items()} == {
        "X": (["n", "m - 1"], [], None),
        "S": (["n", "n"], ["spd"], None),
        "T": (["n", "n"], ["diagonal"], None),
        "c": ([], [], 0.5),
    }
    programs = [spec.expression, spec.positive, spec.negative]
    assert values([*programs, *spec.outputs]) == ["y = c * S @ T @ X\n", "y = X", "y = -X", "y"]
    assert (spec.optimize, spec.reference) == ({"chain", "cse"}, "framework")
    assert (spec.tolerance, spec.interfaces, spec.unreadable) == (0.001, ("einsum", "matmul"), set())


@pytest.mark.parametrize(
    "content",
    [
        FULL.encode(),
        FULL.encode("utf-8-sig"),
        FULL.encode("utf-16"),
        FULL.replace("\n", "\r\n").encode(),
        f"%YAML 1.2\n---\n{FULL}...\n---\n".encode(),
        FULL.replace("float32", "Float32").replace("spd", "SPD").replace("cse", "CSE").encode(),
        FULL.replace("30", "3e1").replace("10]", "010, '5']").replace("0.001", "1e-3").encode(),
        FULL.replace("[spd]", "spd").replace("[y]", "y").replace("matmul]", "matmul, einsum]").encode(),
        (FULL + "x-notes: {any: [thing]}\nreference:\n").encode(),
    ],
    ids=range(9),
)
def test_files_as_people_save_them(tmp_path, content):
    path = tmp_path / "my spéc.yml"
    path.write_bytes(content)
    assert_is_full(load_spec(path))


def test_defaults(write):
    spec = load_spec(write())
    assert (spec.path, spec.description, spec.group, spec.dtype) == (Path("spec.yaml"), "", None, "float64")
    assert (spec.optimize, spec.reference, spec.interfaces) == (set(OPTIMIZATIONS), "blas", ("operator",))
    assert (spec.sizes, spec.outputs, spec.positive, spec.negative, spec.tolerance) == (
        {},
        (),
        None,
        None,
        None,
    )


@pytest.mark.parametrize(
    ("start", "reference"),
    [("optimize: [solve]", "blas"), ("optimize: []", "framework"), ("reference: framework", "framework")],
)
def test_reference(write, start, reference):
    assert load_spec(write(start)).reference == reference


@pytest.mark.parametrize("name", ["1.10", "2024-01-02", "007", "no", "1e3", "12:30", "True"])
def test_a_name_stays_as_typed(write, name):
    assert load_spec(write(f"name: {name}")).name == name


def test_yaml_booleans_are_names(write):
    spec = load_spec(write("sizes: {y: 2}\noperands: {on: [y, 010], no: [1e3]}\noutputs: [off]"))
    assert {name: values(it.dimensions) for name, it in spec.operands.items()} == {
        "on": ["y", "10"],
        "no": ["1000"],
    }
    assert values(spec.outputs) == ["off"]


@pytest.mark.parametrize(
    ("start", "line", "column", "said"),
    [
        ("optimise: [cse]", 1, 1, "did you mean 'optimize'?"),
        ("kind: expresion", 1, 7, "did you mean 'expression'?"),
        ("dtype: int8", 1, 8, "float64, float32"),
        ("name:", 1, 1, "name has no value"),
        ("name: a\nname: b", 2, 1, "the first is on line 1"),
        ("sizes: {n: 0}", 1, 12, "positive whole number"),
        ("sizes: {n: 2.5}", 1, 12, "not '2.5'"),
        ("sizes: {n: 1.000}", 1, 12, "not '1.000'"),
        ("sizes: {n: 0x480}", 1, 12, "not '0x480'"),
        ("sizes: {n: 1e30}", 1, 12, "at most"),
        ("sizes: {n: 1,000}", 1, 12, "at the comma"),
        ("sizes: {n: []}", 1, 12, "an empty list"),
        ("sizes: {m: 2, n:300}", 1, 15, "space after the colon"),
        ("sizes: {A: 3}", 4, 12, "both a size and an operand"),
        ("operands: {A: [0x480]}", 1, 16, "not '0x480'"),
        ("operands: {A: [1, 2, 3]}", 1, 15, "at most two dimensions"),
        ("operands: {A: [min(n, m), n]}", 1, 16, "at the comma"),
        ("operands: {A: {shape: [2], properties: [sdp, spd]}}", 1, 41, "lower_triangular, upper"),
        ("operands: {A: {shap: [2]}}", 1, 16, "did you mean 'shape'?"),
        ("operands: {A: {properties: [spd]}}", 1, 12, "needs a shape"),
        ("operands: {A: {value: .inf}}", 1, 23, "finite"),
        ("operands: {A: {value: 0,5}}", 1, 23, "at the comma"),
        ("operands: {A: {value: 0, properties: [positive]}}", 1, 23, "declared positive"),
        ("operands: {A: {value: 1, shape: [2]}}", 1, 16, "is a scalar"),
        ("operands: {A: {value: 1e39}}\ndtype: float32", 1, 23, "too large for float32"),
        ("operands: {my-A: [2]}", 1, 12, "cannot be a name"),
        ("operands: {in: [2]}", 1, 12, "call it in_"),
        ("operands: {ε: [], ϵ: []}", 1, 19, "are one name"),
        ("operands: {A: *shape}", 1, 15, "no anchor &shape"),
        ("operands: &all {A: *all}", 1, 20, "no anchor &all"),
        ("operands: {A: [2, 2}", 1, 20, "bracket at 1:15"),
        ("operands:\n\tA: [2]", 2, 1, "indent with spaces"),
        ("operands:\n    A: [2]\n  x: [2]", 3, 3, "indentation"),
        ("outputs: [a, a]", 1, 14, "listed twice"),
        ("outputs: a, b", 1, 10, "[a, b]"),
        ("tolerance: 0", 1, 12, "positive number"),
        ("tolerance: 1e6", 1, 12, "below 1"),
        ("interfaces: []", 1, 13, "an empty list"),
        ("expression: [A, x]", 1, 13, "in quotes"),
        ("expression: A[1: 2]", 1, 16, "in quotes"),
        ("expression: ' '", 1, 13, "not empty"),
        ("expression: 'A @ x", 1, 13, "never closed"),
        ('description: "\\sigma"', 1, 15, "single quotes"),
        ("name: !!python/name:os.system x", 1, 7, "tag"),
        ("```yaml", 1, 1, "code fence"),
        ("dtype:\xa0float32", 1, 7, "no-break space"),
        ("name: a\x07", 1, 8, "U+0007"),
        ("x-a: {a: solve(A, B)}", 1, 10, "at the comma"),
    ],
)
def test_fault(write, start, line, column, said):
    (fault,) = read_spec(write(start)).faults
    assert str(fault.position) == f"spec.yaml:{line}:{column}"
    assert said in f"{fault.message} {fault.help}"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "spec.yaml: the file is empty"),
        (b"- a", "spec.yaml:1:1: a spec is a mapping"),
        (b"kind: pipeline", "spec.yaml:1:7: 'pipeline' is not a kind"),
        ("kind: expression\nname: Größe".encode("latin-1"), "spec.yaml:2:9: the file is not valid UTF-8"),
        (f"{FULL}---\n{FULL}".encode(), "spec.yaml:21:1: a second YAML document"),
        (FULL.replace("kind: expression\n", "").encode(), "spec.yaml:1:1: the key 'kind' is missing"),
        (b"#" * 1_000_001, "larger than 1,000,000 bytes"),
        (b"a: " + b"[" * 100_000, "nested more than 32 deep"),
        (b"- " * 40, "nested more than 32 deep"),
        (
            b"a0: &a0 []\n" + b"".join(b"a%d: &a%d [*a%d, *a%d]\n" % (i + 1, i + 1, i, i) for i in range(30)),
            "more than 50,000 values",
        ),
        (b"a: &a " + b"x" * 100_000 + b"\nb: [" + b"*a, " * 20 + b"]", "more than 1,000,000 characters"),
        (
            FULL.replace("n: 30", f"n: {list(range(1, 102))}, k: {list(range(1, 51))}").encode(),
            "10,000 cases",
        ),
    ],
    ids=range(12),
)
def test_fault_of_the_whole_file(tmp_path, content, said):
    (tmp_path / "spec.yaml").write_bytes(content)
    (fault,) = read_spec(tmp_path / "spec.yaml").faults
    assert said in str(fault)


def test_missing_file_is_named_as_typed():
    with pytest.raises(SpecError, match=r"^\./absent\.yaml: cannot read the file"):
        load_spec("./absent.yaml")


def test_the_rest_of_a_faulty_spec_is_kept(write):
    reading = read_spec(write("dtype: half\nsizes: {n: -1, m: 2}\noperands: {A: 3, x: [m]}\noptimize: [fast]"))
    assert [fault.position.line for fault in reading.faults] == [1, 2, 3, 4]
    spec = reading.spec
    assert (spec.dtype, spec.optimize, spec.sizes) == ("float64", set(OPTIMIZATIONS), {"m": (2,)})
    assert (list(spec.operands), spec.unreadable) == (["x"], {"n", "A"})


def test_a_misspelt_section_is_one_fault(write):
    reading = read_spec(write("operand: {A: [2, 2]}\nexpression: inv(A)", without=["operands"]))
    assert [fault.message for fault in reading.faults] == ["unknown key 'operand'"]
    assert "A" in reading.spec.unreadable
    assert "inv" not in reading.spec.unreadable


def test_specs_and_errors_can_cross_processes(write):
    spec = load_spec(write())
    assert pickle.loads(pickle.dumps(spec)).expression.locate(2) == spec.expression.locate(2)
    error = SpecError([spec.expression.fault(2, "cause")])
    assert pickle.loads(pickle.dumps(error)).faults == error.faults


def test_mapping(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("y.npy", np.ones(3))
    operands = {"A": ("n", np.int32(3)), "y": {"file": Path("y.npy")}, "c": {"value": np.float32(0.5)}}
    spec = load_spec({"sizes": {"n": (np.int64(2), 4)}, "operands": operands, "expression": "B = A\nB @ y"})
    assert (spec.path, spec.name, spec.sizes) == (None, "expression", {"n": (2, 4)})
    assert values(spec.operands["A"].dimensions) == ["n", "3"]
    assert (spec.operands["y"].file.path, spec.operands["c"].value) == (tmp_path / "y.npy", 0.5)
    assert str(spec.expression.locate(8)) == "<spec expression>:2:3"


def test_faults_of_a_mapping_name_the_keys():
    reading = read_spec({"sizes": {"n": True}, "operands": {"A": [2, 0], "B": np.eye(2)}, "expression": "A"})
    places = [str(fault.position) for fault in reading.faults]
    assert places == ["<spec operands.A[1]>", "<spec operands.B>", "<spec sizes.n>"]


def test_mapping_that_holds_itself():
    mapping = {}
    mapping["operands"] = mapping
    with pytest.raises(SpecError, match="nested more than 32 deep"):
        load_spec(mapping)


def test_json_schema():
    schema = json_schema("expression")
    Draft202012Validator.check_schema(schema)
    keys = schema["properties"]
    operand_keys = keys["operands"]["additionalProperties"]["properties"]
    assert all(key["description"] for key in (*keys.values(), *operand_keys.values()))
    assert keys["optimize"]["items"]["enum"] == keys["optimize"]["default"] == list(OPTIMIZATIONS)


PIECES = [
    *"[]{}:,-?|>&*!#'\"\\%\n\r\t \ufeff\x85",
    "<<: ",
    "*square",
    "&a ",
    "!!str ",
    "~",
    "1e999",
    "\n  ",
    "- ",
]
EDITS = st.tuples(
    st.integers(0, len(FULL)),
    st.integers(0, 12),
    st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=2),
)


def assert_is_spec_or_faults(reading):
    assert reading.spec or reading.faults
    assert all(str(fault) for fault in reading.faults)
    if reading.spec:
        formula = reading.spec.expression
        assert all(formula.locate(offset).line for offset in range(len(formula.value) + 1))


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(EDITS, min_size=1, max_size=3))
def test_any_bytes_give_a_spec_or_faults(tmp_path_factory, edits):
    content = FULL.encode()
    for start, length, replacement in edits:
        content = content[:start] + replacement + content[start + length :]
    path = tmp_path_factory.getbasetemp() / "edited.yaml"
    path.write_bytes(content)
    assert_is_spec_or_faults(read_spec(path))


WORDS = st.sampled_from(["A", "n", "shape", "value", "file", "properties", "positive", "", "\0", "1e3"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(list(json_schema("expression")["properties"])), VALUES, VALUES)
def test_any_mapping_gives_a_spec_or_faults(key, value, operand):
    assert_is_spec_or_faults(read_spec({"operands": {"A": operand}, "expression": "A", key: value}))
