import pytest

KEYS = {"kind": "expression", "name": "Product", "operands": "{A: [3, 3], x: [3]}", "expression": "A @ x"}


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes `spec.yaml` in the current folder: the given YAML, then the required keys that it lacks."""
    monkeypatch.chdir(tmp_path)

    def write(start="", *, without=()):
        rest = [f"{key}: {value}" for key, value in KEYS.items() if f"{key}:" not in start and key not in without]
        (tmp_path / "spec.yaml").write_bytes("\n".join([start, *rest, ""]).encode())
        return "spec.yaml"

    return write
