import re
from pathlib import Path

import pytest

from specc.schema import SpecError, SpecFile, discovery, find_specs

SPEC = "kind: expression\nname: A\noperands: {A: [2]}\nexpression: A\n"


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    (tmp_path / "project" / ".git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    put("../installed/linalg/gemm.yaml", "../installed/linalg/syrk.yaml", "../installed/linalg2/a.yaml")
    monkeypatch.setattr(discovery, "files", {"specc.specs": tmp_path / "installed"}.get)


def put(*names, content=SPEC):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def ids(*paths, **options):
    return [spec.id for spec in find_specs(paths, **options)]


def test_specs_are_sorted_and_found_once():
    put("s/b.yml", "s/a.v2.yaml", "s/deep/c.YAML")
    assert find_specs(["s/b.yml", "s", "s/deep/../b.yml"]) == [
        SpecFile(Path("s/a.v2.yaml"), "s/a.v2"),
        SpecFile(Path("s/b.yml"), "s/b"),
        SpecFile(Path("s/deep/c.YAML"), "s/deep/c"),
    ]


def test_root(monkeypatch):
    put("s/deep/a.yaml")
    monkeypatch.chdir("s/deep")
    assert ids("a.yaml") == ids() == ["s/deep/a"]
    assert ids("a.yaml", root=Path("..")) == ["deep/a"]


def test_ids_stay_inside_the_results_folder():
    put("../one/s/a.yaml", "../two/s/a.yaml", "...yaml")
    inside, first, second = ids("../one", "../two", "...yaml")
    assert inside == "...yaml"
    assert first != second
    assert all(re.fullmatch(r"external/s-[0-9a-f]{8}/a", id) for id in (first, second))


def test_folders_that_are_passed_over():
    put("a.yaml", ".hidden/b.yaml", "env/lib/c.yaml", "env/pyvenv.cfg", "out/d.yaml")
    Path("cycle").symlink_to(".")
    assert ids(".", exclude=[Path("out")]) == ["a"]
    assert ids(".hidden") == [".hidden/b"]


@pytest.mark.parametrize(
    "content",
    [
        "",
        "name: CI\non: push\njobs:\n  test:\n    expression: a\n",
        "name: env\ndependencies: [numpy]\n",
        "apiVersion: v1\nkind: Pod\n",
        "{{ template }}: [\n",
        "# kind: expression\na: 1\n",
        "name: High latency\ndescription: Slow\nexpression: rate(errors[5m]) > 1\nthreshold: 5\nseverity: page\n",
        "alert: Down\nexpression: up == 0\nowner: ops@example.org\n",
        "kind: Alert\nexpression: up == 0\nfor: 5m\n",
        "rules:\n- kind: expression\n  expression: up == 0\n",
        "name: Deploy\nexpression: 0 0 * * *\nsteps: [build]\n",
        "name: An action\ninputs: {token: {}}\noutputs: {}\nruns: {using: node20}\n",
        "on: {workflow_dispatch: {inputs: {graph: {}}}}\njobs: {}\n",
        "kind: Component\nmetadata: {}\n",
        "apiVersion: v1\nkind: Benchmark\n",
    ],
)
def test_other_yaml_is_passed_over_unless_it_is_named(content):
    put("a.yaml")
    put("other.yaml", content=content)
    assert ids(".") == ["a"]
    assert ids("other.yaml") == ["other"]


@pytest.mark.parametrize(
    "content",
    [
        "kind: expresion\n",
        "kind:expression\n",
        "kind: expression\nsteps: 3\n",
        "title: A\nmatrices: {A: [2, 2]}\nexpression: A @ A\n",
        "title: A\nsizes: {n: 2}\nexpression: A + A\n",
        "kind: formula\ntitle: A\noperands: {A: [2]}\nexpression: A\n",
        "kind: vision\nname: A\ngraph: box3x3(src)\n",
        "spec:\n  kind: graph\n  inputs: {src: U8}\n  graph: box3x3(src)\n",
        "title: A\ninput_generator: make\nimplementation: []\n",
        "name: A\noperands: {A: [2\n",
        "knd: expression\noperand: {}\nexpresion: A\n",
        "- operands: {}\n  expression: A\n",
        '{"name": "A", "expression": "A"}',
        SPEC.encode("utf-16"),
        b"\xff" + SPEC.encode(),
    ],
)
def test_a_spec_with_a_mistake_is_found(content):
    put("a.yaml", content=content)
    assert ids(".") == ["a"]


def test_builtin():
    assert ids("builtin:linalg") == ["specs/linalg/gemm", "specs/linalg/syrk"]
    assert ids("builtin:linalg/gemm") == ["specs/linalg/gemm"]


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("./s/gem.yaml", r"^\./s/gem\.yaml: no such file or folder\n.*did you mean s/gemm\."),
        ("s", r"^s/gemm\.yml: has the same id as s/gemm\.yaml"),
        ("empty", "^empty: holds no spec"),
        ("builtin:linalq", "did you mean 'linalg'"),
        ("builtin:../schema", "no such built-in"),
    ],
)
def test_fault(path, said):
    put("s/gemm.yaml", "s/gemm.yml", "empty/notes.txt")
    with pytest.raises(SpecError, match=said):
        find_specs([path])
