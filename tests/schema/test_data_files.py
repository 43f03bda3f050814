import io
from pathlib import Path

import numpy as np
import pytest

from specc.schema import load_spec, read_spec


def saved(array, version=None):
    buffer = io.BytesIO()
    np.lib.format.write_array(buffer, array, version)
    return buffer.getvalue()


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("array", [np.array(1.5), np.arange(4), np.ones((2, 3), ">f4", order="F")])
def test_the_file_gives_the_shape(write, tmp_path, monkeypatch, array, version):
    Path("my data.npy").write_bytes(saved(array, version))
    path = tmp_path / write("operands: {A: {file: my data.npy}}")
    monkeypatch.chdir(tmp_path.parent)
    operand = load_spec(path).operands["A"]
    assert (operand.dimensions, operand.file.shape) == (None, array.shape)
    assert operand.file.path == tmp_path / "my data.npy"


def test_file_with_shape_and_properties(write):
    np.save("A.npy", np.eye(2))
    operand = load_spec(write("operands: {A: {file: A.npy, shape: [2, n], properties: [spd]}}")).operands["A"]
    assert [text.value for text in (*operand.dimensions, *operand.properties)] == ["2", "n", "spd"]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (None, "does not exist"),
        (b"1,2\n3,4\n", "is not a .npy file"),
        (saved(np.ones(3))[:40], "has a damaged header"),
        (saved(np.ones(3)).replace(b"(3,)", b"(-3)"), "has a damaged header"),
        (saved(np.ones(3))[:-1], "is cut short: it has 23 of 24 bytes"),
        (saved(np.ones(3, complex)), "does not hold real numbers"),
        (saved(np.array([None])), "does not hold real numbers"),
        (saved(np.ones(3, [("a", "f8")])), "does not hold real numbers"),
        (saved(np.ones((2, 2, 2))), "has 3 dimensions"),
        (saved(np.ones((2, 0))), "holds an empty array"),
    ],
    ids=range(10),
)
def test_unusable_file(write, content, said):
    if content is not None:
        Path("A.npy").write_bytes(content)
    reading = read_spec(write("operands: {A: {file: A.npy}}"))
    (fault,) = reading.faults
    assert str(fault).startswith(f"spec.yaml:1:22: 'A.npy' {said}")
    assert reading.spec.unreadable == {"A"}


def test_file_and_value(write):
    np.save("c.npy", 1.0)
    (fault,) = read_spec(write("operands: {c: {file: c.npy, value: 1}}")).faults
    assert fault.message == "c has both a file and a value"
