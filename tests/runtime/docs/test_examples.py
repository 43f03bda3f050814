"""Each page's examples, in order and in one folder, as its reader would run them.

A run selects and checks all of its cases, and measures only the first of them, made small, with no pages.
"""

import ast
import os
import re
import shutil
import sys
import tomllib
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import yaml
from click.testing import CliRunner
from doc_examples import PAGES, ROOT, blocks, commands
from foreign_results import LAAB, MARK, NUMBA_BENCH, write_foreign

from specc.compiler.vision import catalogue
from specc.compiler.vision.kernels import filters
from specc.runtime.cli import main, selection, steps

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
# It has a test of its own.
WORKFLOW = "github-actions.md"
FILE_NAMES = {"expression": "gls.yaml", "graph": "edges.yaml", "benchmark": "bench.yaml"}
GRAPH = {"kind": "graph", "name": "A part", "inputs": {"src": "U8"}}


def specc(*arguments, status=0):
    done = CliRunner().invoke(main, arguments, prog_name="specc", catch_exceptions=False)
    assert done.exit_code == status, f"{' '.join(arguments)}\n{done.output}"
    return done.output


def first_and_small(paths, root, output, options, formula):
    """One case of each label, and of each framework where NumPy and JAX are set side by side."""
    jobs = selection.select_jobs(paths, root, output, options, formula)
    # This one's inputs are the smallest.
    jobs.sort(key=lambda job: "kernel_density" not in job[1].spec)
    by_framework = [name for name, _ in options.frameworks] == ["numpy", "jax"]
    first = {(case.settings.label, by_framework and case.framework): (each, case) for each, case in reversed(jobs)}
    return [(experiment, replace(case, case=small(case.case))) for experiment, case in reversed(first.values())]


def small(point):
    return {name: size // 10 if isinstance(size, int) and size >= 100 else size for name, size in point.items()}


@pytest.fixture
def reader(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(steps, "select_jobs", first_and_small)
    checked = steps.checked_options
    quick = {"repeats": 2, "workers": 1}
    monkeypatch.setattr(steps, "checked_options", lambda flags, **others: checked(flags | quick, **others))
    monkeypatch.setattr(steps, "render_folder", lambda *_: "left to `specc render`")
    shutil.copytree(ROOT / "specs", "specs")


def give_files_of(page):
    """What a page takes its reader to have."""
    match page:
        case "writing-specs.md":
            np.save("y.npy", np.ones(500))
        case "functions.md":
            specc("new", "benchmark", "numba-examples/kernel")
            Path("gpu.py").write_text("from cupy import sort\n")
        case "openvx.md":
            Path("edges.yaml").write_text(blocks("graphs.md")[0].text)
        case "reports.md":
            shutil.copytree(ROOT / "tests/runtime/format_1", "out")
        case "comparing.md":
            Path("benchmarks").mkdir()
            shutil.copy("specs/linalg/gemm.yaml", "benchmarks")
            for name in ("old", "new"):
                Path(name).symlink_to(sys.prefix)
            for name, content in {
                "data.txt": LAAB,
                "results.json": NUMBA_BENCH,
                "benchmark_results.json": MARK,
            }.items():
                write_foreign(Path(name), content)


def run_specc(arguments):
    if "--openvx-lib" in arguments:
        # With no vendor's library here, the call is accepted and its case then cannot load. It is kept apart.
        for place in (place + 1 for place, word in enumerate(arguments) if word == "--openvx-lib"):
            library = Path(arguments[place].lstrip("/"))
            library.parent.mkdir(parents=True, exist_ok=True)
            library.touch()
            arguments[place] = str(library)
        assert library.name in specc(*arguments, "-o", "vendors", status=1)
    elif "--device" in arguments and not find_spec("cupy"):
        assert "cupy cannot be imported" in specc(*arguments, status=1)
    else:
        # The gate may find a real difference between two small runs on a busy machine.
        done = CliRunner().invoke(main, arguments, prog_name="specc", catch_exceptions=False)
        assert done.exit_code in ((0, 1) if "--fail-on-regression" in arguments else (0,)), (
            f"{arguments}\n{done.output}"
        )


def run_command(program, *arguments):
    """Installing, testing and measuring specc itself take minutes, so of those only the names are checked."""
    match Path(program).name, arguments:
        case "specc", _:
            run_specc(list(arguments[: arguments.index(">")] if ">" in arguments else arguments))
        case "eval", [text]:
            run_command(*text.removeprefix("$(").removesuffix(")").split())
        case "pip", ["install", *packages]:
            extras = {extra for named in re.findall(r"\[(.*?)\]", " ".join(packages)) for extra in named.split(",")}
            assert extras <= PROJECT["optional-dependencies"].keys()
        case (("python" | "python3"), ["-m", "venv" | "build", *_]) | ("pytest", _):
            pass
        case "python", [script, *rest]:
            source = (ROOT / script).read_text("utf-8")
            ast.parse(source)
            assert [flag for flag in rest if flag.startswith("--") and f'"{flag}"' not in source] == []
        case _:
            pytest.fail(f"no way to run {program} {' '.join(arguments)}")


def run_spec(text, page):
    spec = yaml.safe_load(text)
    if "implementations" in spec:
        Path("impl.py").write_text(next(block.text for block in blocks(page) if block.language == "python"))
    elif "kind" not in spec:
        # Some keys of a graph spec.
        lines = [f"{name}_out = {name}(src)" for name in spec.get("kernels", ())] or ["out = not_(src)"]
        spec = GRAPH | spec | {"inputs": GRAPH["inputs"] | spec.get("inputs", {}), "graph": "\n".join(lines)}
        Path("part.yaml").write_text(yaml.safe_dump(spec))
        specc("run", "part.yaml", "--run-only")
        return
    file = Path(FILE_NAMES[spec.get("kind", "benchmark")])
    file.write_text(text, "utf-8")
    specc("run", str(file), "--run-only")


def run_python(text):
    if text.startswith("@kernel"):
        # A second box3x3 must stay out of the catalogue.
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(catalogue, "_KERNELS", {})
            exec(text, dict(vars(filters)))
            assert list(catalogue._KERNELS) == ["box3x3"]
    else:
        exec(text, {})


def run_page(page):
    give_files_of(page)
    for block in blocks(page):
        if block.language == "yaml":
            run_spec(block.text, page)
        elif block.language == "python":
            run_python(block.text)
        elif block.language == "sh":
            for words in commands(block.text):
                run_command(*words)
        else:
            assert block.language in ("text", "json")


@pytest.mark.parametrize("page", sorted(PAGES.keys() - {WORKFLOW, "cluster.md"}))
def test_the_examples_of_a_page(reader, page):
    run_page(page)


@pytest.mark.slurm
def test_the_examples_for_a_cluster(slurm, reader, tmp_path, monkeypatch):
    # A node makes its cases again, so here only their number is cut.
    monkeypatch.setattr(steps, "select_jobs", lambda *arguments: selection.select_jobs(*arguments)[:1])
    (tmp_path / "module").symlink_to(shutil.which("true"))
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    run_page("cluster.md")
    assert "2 done" in specc("status")


def test_the_commands_in_the_readmes_table(reader):
    for name in ("before", "after"):
        specc("run", "specs/linalg", "-o", name, "--run-only")
    found = re.findall(r"^\|[^|]*\| `specc (.*?)` \|", PAGES["README.md"].read_text("utf-8"), re.MULTILINE)
    assert len(found) > 5
    for text in found:
        if "--cluster" not in text:
            run_specc(*commands(re.sub(r"\[.*?\]", "", text)))


def test_the_error_that_is_shown_is_the_one_that_is_printed(reader):
    (shown,) = (block.text for block in blocks("writing-specs.md") if block.language == "text")
    head = "kind: expression\nname: Mine\noperands:\n  A: [300, 200]\n  x: [300]\n\n\n\n"
    Path("mine.yaml").write_text(f"{head}expression: A @ x\n")
    assert specc("validate", "mine.yaml", status=2).strip() == shown.strip()


def test_the_synopsis_names_every_command():
    assert sorted(line.split()[1] for line in blocks("command-line.md")[0].text.splitlines()) == sorted(main.commands)


@pytest.mark.parametrize("page", PAGES)
def test_commands_in_the_text_have_their_flags_and_links_their_targets(page):
    text = PAGES[page].read_text("utf-8")
    for name, rest in re.findall(r"`specc (\w+)([^`]*)`", text):
        flags = {flag for parameter in main.commands[name].params for flag in parameter.opts}
        assert set(re.findall(r"(?<= )--?[a-z][\w-]*", rest)) <= flags
    for file, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", text):
        target = PAGES[page].parent / (file or page)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
