"""Seeded inputs for speed.py: specs, results folders and other tools' files, of any size."""

import json
import random
import sys
from pathlib import Path

import yaml

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from stored_results import CHAIN, changed, function_result, graph_result

FILTERS = ("box3x3", "gaussian3x3", "median3x3", "erode3x3", "dilate3x3", "not_")
FUNCTIONS = """import numpy as np

def inputs():
    for length in range(1, {count} + 1):
        yield {{"category": ("all",), "x": length, "input_args": (np.arange(length),), "input_kwargs": {{}}}}

def doubled(values):
    return values * 2

def added(values):
    return values + values
"""


def chain(rng, factors, largest):
    lengths = [rng.randint(2, largest) for _ in range(factors + 1)]
    operands = {f"M{place}": lengths[place : place + 2] for place in range(factors)}
    return {"kind": "expression", "name": "Chain", "operands": operands, "expression": " @ ".join(operands)}


def formula(rng, summands, largest):
    """A sum of products of general, triangular, diagonal and inverted matrices, each ending in a tall one."""
    n, m = rng.randint(largest // 2, largest), rng.randint(2, largest // 2)
    structures = {"L": "lower_triangular", "D": "diagonal", "S": "spd"}
    operands = {"A": [n, n], "B": [n, n], "X": [n, m]}
    operands |= {name: {"shape": [n, n], "properties": [kind]} for name, kind in structures.items()}
    factors = ("A", "B", "A.T", "L", "D", "S", "inv(S)", "inv(L)", "(A + B)")
    text = " + ".join(" @ ".join([*rng.choices(factors, k=rng.randint(2, 4)), "X"]) for _ in range(summands))
    used = {name: operand for name, operand in operands.items() if name in text}
    return {"kind": "expression", "name": "Formula", "operands": used, "expression": text}


def graph(rng, nodes):
    lines = [f"image = {name}({'image' if at else 'src'})" for at, name in enumerate(rng.choices(FILTERS, k=nodes))]
    common = {"kind": "graph", "name": "Filters", "resolutions": ["64x48"], "inputs": {"src": "U8"}}
    return {**common, "graph": "\n".join(lines)}


def write_specs(folder, specs):
    folder.mkdir()
    for index, spec in enumerate(specs):
        (folder / f"spec{index}.yaml").write_text(yaml.safe_dump(spec, sort_keys=False))
    return folder


def write_functions(folder, count):
    """Two implementations on `count` tiny inputs."""
    folder.mkdir()
    (folder / "impl.py").write_text(FUNCTIONS.format(count=count))
    listed = [{"name": name, "function": f"impl.py:{name}"} for name in ("doubled", "added")]
    spec = {"name": "Twice", "input_generator": "impl.py:inputs", "baseline": "doubled", "implementations": listed}
    (folder / "bench.yaml").write_text(yaml.safe_dump(spec))
    return folder


def _expression(spec, framework=0, size=0, run=0):
    text = CHAIN.about.text.replace("A @ B @ x", f"A @ B @ x * {spec}")
    names = {"spec": f"suite/spec{spec}", "name": f"Spec {spec}", "text": text, "framework": f"framework{framework}"}
    return changed(CHAIN, **names, case={"n": 100 + size}, run=f"run{run}")


def _graph(index):
    result = graph_result(f"engine{index % 5}", 640 * (1 + index // 5 % 4))
    return changed(result, spec=f"graphs/graph{index // 20}", name=f"Graph {index // 20}")


def _function(index):
    result = function_result(("plain", "b", "c", "d")[index % 4], 10 + index // 4 % 25)
    return changed(result, spec=f"functions/function{index // 100}")


# Copies of a real result. Each shape stresses another part of the report.
SHAPES = {
    "20 for each expression": lambda index: _expression(index // 20, index % 5, index // 5 % 4),
    "each of another expression": _expression,
    "100 for each run": lambda index: _expression(index // 5 % 20, index % 5, run=index // 100),
    "of one sweep": lambda index: _expression(0, size=index),
    "20 for each graph": _graph,
    "100 for each function benchmark": _function,
}


def write_results(folder, shape, count, seed):
    """As large as the files of a run, whose indenting encoder would take longer than the render."""
    noise = random.Random(seed)
    (run := folder / "runs" / "copies").mkdir(parents=True)
    for index in range(count):
        result = SHAPES[shape](index)
        samples = {name: [own[0] * noise.uniform(1, 1.1) for _ in range(10)] for name, own in result.samples.items()}
        fields = {**vars(result), "samples": samples, "created": f"2030-01-01T00:00:00.{index:06}+00:00"}
        (run / f"{index}.json").write_text(
            json.dumps({"format": 1, **fields}, default=vars, separators=(",\n  ", ": "))
        )
    return folder


def write_numba_bench(path, rng, count):
    """`count` times, of four implementations."""
    names, xs = ("plain", "b", "c", "d"), list(range(1, count // 4 + 1))
    curves = {name: {"x": xs, "times": [x * rng.uniform(1e-6, 2e-6) for x in xs]} for name in names}
    listed = [{"name": name} for name in names]
    path.write_text(json.dumps({"name": "Made", "baseline": "plain", "implementations": listed, "results": [curves]}))
    return path


def write_laab(path, rng, count):
    """`count` tests, of ten repetitions each."""
    variants = {"ref_positive": 1, "ref_negative": 3, "operator": 2}
    lines = (
        f"[LAAB] Jax | test{test} | "
        + " | ".join(f"{name}={t * rng.uniform(1, 1.1):.5f} s" for name, t in variants.items())
        for test in range(count)
        for _ in range(10)
    )
    path.write_text("\n".join(lines))
    return path
