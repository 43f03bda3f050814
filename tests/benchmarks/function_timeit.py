"""specc's times against `timeit`'s, taken in a plain process straight afterwards, and then in another.

    python tests/benchmarks/function_timeit.py [FOLDER...]

Each folder holds a bench.yaml. An empty function is always measured, with no argument and with two.
"""

import json
import runpy
import subprocess
import sys
import tempfile
import timeit
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from statistics import median

from specc.schema import load_spec

EMPTY_SPEC = """
name: Empty
input_generator: empty.py:inputs
implementations: [{name: empty, function: "empty.py:empty"}]
"""
EMPTY_CODE = """
def inputs():
    return [dict(x=count, input_args=(1,) * count, input_kwargs={}) for count in (0, 2)]

def empty(a=None, b=None):
    pass
"""
SECONDS_A_REPEAT = 0.02


def by_timeit(folder):
    spec = load_spec(folder / "bench.yaml")
    names_in = cache(lambda file: runpy.run_path(str(file)))
    times = {}
    for made in names_in(spec.input_generator.file)[spec.input_generator.name]():
        values = {f"a{place}": value for place, value in enumerate(made["input_args"])}
        spelt = ", ".join([*values, *(f"{key}={key}" for key in made["input_kwargs"])])
        for each in spec.implementations:
            if not each.requires:
                names = {"f": names_in(each.function.file)[each.function.name], **values, **made["input_kwargs"]}
                timer = timeit.Timer(f"f({spelt})", globals=names)
                number = 1
                timer.timeit(number)
                while (first := timer.timeit(number)) < SECONDS_A_REPEAT:
                    number *= 2
                repeats = [first, *timer.repeat(4 if first < 0.2 else 2, number)]
                times[*made.get("category", ()), made["x"], each.name] = median(repeats) / number
    return times


def both_times(folder):
    with tempfile.TemporaryDirectory() as output:
        command = [sys.executable, "-m", "specc.runtime.cli", "run", folder, "-o", output, "--run-only", "--json"]
        results = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["results"]
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh_processes:
        plain, again = fresh_processes.map(by_timeit, [folder] * 2)
    for result in results:
        for name, samples in result["samples"].items():
            point = *result["case"]["category"], result["case"]["x"], name
            yield point, median(samples), plain[point], again[point]


def main():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bench.yaml").write_text(EMPTY_SPEC)
        Path(folder, "empty.py").write_text(EMPTY_CODE)
        for (count, _), own, plain, _ in both_times(Path(folder)):
            print(f"empty function of {count} arguments: {own * 1e9:.0f} ns, timeit {plain * 1e9:.0f} ns")
    ratios = {"specc": [], "timeit again": []}
    for folder in map(Path, sys.argv[1:]):
        for point, own, plain, again in both_times(folder):
            ratios["specc"].append(own / plain)
            ratios["timeit again"].append(again / plain)
            if abs(own / plain - 1) > 0.1:
                print(folder.name, *point, f"{own:.3g} s, timeit {plain:.3g} and {again:.3g} s")
    for name, own in ratios.items():
        if own:
            close = sum(abs(ratio - 1) <= 0.1 for ratio in own)
            print(f"{name}: {close} of {len(own)} medians within 10% of timeit's, median ratio {median(own):.3f}")


if __name__ == "__main__":
    main()
