"""The CPU time of `specc render`, and of the render that ends a run, on large results folders.

    python tests/benchmarks/render_speed.py [--counts 1000,10000] [--shapes suite,history]

The results are copies of a real one, with seeded samples. Each shape stresses another part of the report.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from stored_results import CHAIN, changed, function_result, graph_result, store


def expression(spec, framework=0, size=0, run=0):
    text = CHAIN.about.text.replace("A @ B @ x", f"A @ B @ x * {spec}")
    names = {"spec": f"suite/spec{spec}", "name": f"Spec {spec}", "text": text, "framework": f"framework{framework}"}
    return changed(CHAIN, **names, case={"n": 100 + size}, run=f"run{run}")


def graph(index):
    result = graph_result(f"engine{index % 5}", 640 * (1 + index // 5 % 4))
    return changed(result, spec=f"graphs/graph{index // 20}", name=f"Graph {index // 20}")


def function(index):
    result = function_result(("plain", "b", "c", "d")[index % 4], 10 + index // 4 % 25)
    return changed(result, spec=f"functions/function{index // 100}")


SHAPES = {
    # 5 frameworks at 4 sizes for each spec.
    "suite": lambda index: expression(index // 20, index % 5, index // 5 % 4),
    # 20 specs on 5 frameworks, run again and again.
    "history": lambda index: expression(index // 5 % 20, index % 5, run=index // 100),
    "sweep": lambda index: expression(0, size=index),
    "specs": expression,
    "graphs": graph,
    "functions": function,
}


def results(shape, count):
    noise = random.Random(0)
    for index in range(count):
        result = SHAPES[shape](index)
        samples = {name: [own[0] * noise.uniform(1, 1.1) for _ in range(10)] for name, own in result.samples.items()}
        yield changed(result, samples=samples, created=f"2030-01-01T00:00:00.{index:06}+00:00")


def store_quickly(made, output):
    """As large as the files of a run, whose indenting encoder would take longer than the render."""
    (run := output / "runs" / "copies").mkdir(parents=True)
    for index, result in enumerate(made):
        text = json.dumps({"format": 1, **vars(result)}, default=vars, separators=(",\n    ", ": "))
        (run / f"{index}.json").write_text(text)


def cpu_seconds(*arguments):
    """Of the whole command, with the start of Python and the time in the kernel."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "specc.runtime.cli", *arguments], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--counts", default="1000,10000")
    parser.add_argument("--shapes", default=",".join(SHAPES))
    options = parser.parse_args()
    print(f"{'shape':12}{'results':>9}{'render':>10}{'after a run':>14}")
    for shape in options.shapes.split(","):
        for count in map(int, options.counts.split(",")):
            with tempfile.TemporaryDirectory() as output:
                store_quickly(results(shape, count), Path(output))
                whole = cpu_seconds("render", output)
                store([changed(SHAPES[shape](0), created="2031-01-01T00:00:00+00:00")], Path(output))
                after_run = cpu_seconds("run", "--plot-only", "-o", output)
            print(f"{shape:12}{count:9,}{whole:8.1f} s{after_run:12.1f} s", flush=True)


if __name__ == "__main__":
    main()
