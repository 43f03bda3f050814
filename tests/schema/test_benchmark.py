"""Reading and finding function benchmarks."""

import pytest

from specc.schema import SpecError, find_specs, load_spec

SPEC = """\
name: 2017
input_generator: impl.py:inputs
validator: impl.py:check
baseline: plain
author: Somebody
implementations:
  - name: plain
    description:
    function: impl.py:run
  - name: library
    function: numpy.linalg:norm
  - {name: gpu, function: "absent.py:run", requires: gpu}
"""


@pytest.fixture
def write_bench(tmp_path):
    def write(text=SPEC, name="sums/bench.yaml"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.with_name("impl.py").write_text("def inputs(): ...\ndef check(): ...\ndef run(): ...\n")
        path.write_text(text)
        return path

    return write


def test_a_bench_yaml_needs_no_kind(write_bench):
    path = write_bench()
    spec = load_spec(path)
    assert spec.name == "2017"
    assert [(each.function.file, each.requires) for each in spec.implementations] == [
        (path.with_name("impl.py"), set()),
        (None, set()),
        (path.with_name("absent.py"), {"gpu"}),
    ]


def test_its_id_is_its_folder(write_bench, tmp_path):
    folder = write_bench().parent
    write_bench(f"kind: benchmark\n{SPEC}", "sums/other.yaml")
    assert [spec.id for spec in find_specs([], root=tmp_path)] == ["sums", "sums/other"]
    assert [spec.id for spec in find_specs([], root=folder)] == ["other", "sums"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("validator:", "validater:", r":3:1: unknown key 'validater'(?s:.*)did you mean 'validator'"),
        ("baseline: plain", "baseline: plane", r":4:11: the baseline 'plane' is no implementation"),
        ("impl.py:run", "imp.py:run", r":9:15: cannot read imp\.py(?s:.*)did you mean impl\.py"),
        ("impl.py:run", "impl.py:runs", r"impl\.py has no 'runs'(?s:.*)did you mean 'run'"),
        ("impl.py:run", "impl.py", r"must be file\.py:name or package\.module:name"),
        ("name: library", "name: plain", "two implementations are called 'plain'"),
        ("name: library", "name: category", "its own use"),
        ("author: Somebody", "tolerance: 1e-3", "no effect where there is a validator"),
        ("author: Somebody", "tolerance: 1e6", "from 0 to below 1"),
        ("  - name: library\n   ", "  -", "the key 'name' is missing"),
        ("implementations:", "implementations: 3\nx-old:", "must be a mapping with a name"),
    ],
)
def test_a_mistake_is_named_with_its_place(write_bench, old, new, said):
    with pytest.raises(SpecError, match=said):
        load_spec(write_bench(SPEC.replace(old, new)))


def test_any_other_file_must_say_its_kind(write_bench):
    with pytest.raises(SpecError, match="add `kind: benchmark`"):
        load_spec(write_bench(name="sums/other.yaml"))
