"""Every feature, through the command line and through Python, beside its peer or its floor.

    python tests/benchmarks/speed.py [FEATURE...] [--seed N] [--rounds 3] [--results 10000] [--processor-time]

Both sides take turns, and each time is the least of its rounds. Another seed gives other specs, shapes and samples.
"""

import argparse
import contextlib
import io
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

import speed_inputs as made
import yaml
from timing import race, use_one_thread

use_one_thread("numpy")

import jsonschema  # noqa: E402
import numpy as np  # noqa: E402

import specc.runtime  # noqa: E402
from specc.compiler import analyse, check_spec, compile_spec, explain  # noqa: E402
from specc.runtime.experiments.expression.inputs import make_inputs  # noqa: E402
from specc.runtime.importers import read_foreign  # noqa: E402
from specc.runtime.report.site import render_site  # noqa: E402
from specc.runtime.units import format_seconds  # noqa: E402
from specc.schema import json_schema  # noqa: E402

# A side that takes longer is timed once.
LONG_SECONDS = 2
LIBRARIES = "import yaml, jsonschema, lark"
READ_JSON = """import json, pathlib, sys
for folder in sys.argv[1:]:
    for path in pathlib.Path(folder).glob("runs/*/*"):
        json.loads(path.read_bytes())"""
_numbers = count()


@dataclass(frozen=True)
class Row:
    way: str
    subject: str
    ours: Callable[[], object]
    against: str
    theirs: Callable[[], object]
    # Untimed, before each round.
    reset: Callable[[], object] = lambda: None
    # Calls of microseconds, which need batching.
    is_brief: bool = False


def new_path():
    return Path(f"made{next(_numbers)}")


def counted(number, noun):
    return f"{number:,} {noun}{'s' * (number != 1)}"


def python(*arguments):
    def call():
        done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)

    return call


command = partial(python, "-m", "specc.runtime.cli")


def start_rows(rng, options):
    yield Row("command", "--help", command("--help"), "importing click", python("-c", "import click"))


def validate_rows(rng, options):
    yield Row("command", "the shipped specs", command("validate", "builtin:"), LIBRARIES, python("-c", LIBRARIES))
    for size in (1, 1000):
        folder = made.write_specs(new_path(), (made.formula(rng, 3, 1000) for _ in range(size)))
        yield Row("command", counted(size, "formula"), command("validate", folder), LIBRARIES, python("-c", LIBRARIES))
    paths, validator = list(folder.iterdir()), jsonschema.Draft202012Validator(json_schema("expression"))
    yield Row(
        "Python",
        "1,000 formulas",
        lambda: [check_spec(path) for path in paths],
        "PyYAML in C and jsonschema",
        lambda: [validator.validate(yaml.load(path.read_bytes(), yaml.CSafeLoader)) for path in paths],
    )


def explain_rows(rng, options):
    import opt_einsum

    for summands in (3, 100):
        folder = made.write_specs(new_path(), [made.formula(rng, summands, 1000)])
        yield Row("command", f"{summands} products", command("explain", folder), LIBRARIES, python("-c", LIBRARIES))
    for factors in (6, 60):
        spec = made.chain(rng, factors, 1000)
        axes = list(map(opt_einsum.get_symbol, range(factors + 1)))
        subscripts = ",".join(map(str.__add__, axes, axes[1:])) + f"->{axes[0]}{axes[-1]}"
        peer = partial(opt_einsum.contract_path, subscripts, *spec["operands"].values(), shapes=True, optimize="dp")
        ours = partial(lambda problem: explain(problem).as_text(), analyse(check_spec(spec)))
        yield Row("Python", f"a chain of {factors}", ours, "opt_einsum's optimal path", peer)


def _operands(spec):
    problem = analyse(check_spec(spec))
    return {name: value.astype(problem.dtype) for name, value in make_inputs(problem, seed=0).operands.items()}


def _by_hand(spec, library):
    """The formula as a Python function."""
    return eval(f"lambda {', '.join(spec['operands'])}: {spec['expression']}", {"inv": library.linalg.inv})


def compile_rows(rng, options):
    import jax

    def ours(spec, operands):
        return compile_spec(spec).positive(**operands)

    def jitted(spec, operands):
        return jax.jit(_by_hand(spec, jax.numpy))(**operands).block_until_ready()

    for summands in (3, 100):
        spec = made.formula(rng, summands, 20)
        both = [partial(side, spec, _operands(spec)) for side in (ours, jitted)]
        yield Row("Python", f"{summands} products, and a call", both[0], "jax.jit, and a call", both[1])


def call_rows(rng, options):
    for size in (8, 64, 512):
        square = {"kind": "expression", "name": "Square", "operands": {"A": [size, size]}}
        specs = {
            "A @ A.T": square | {"expression": "A @ A.T"},
            "A @ x": square | {"operands": {"A": [size, size], "x": [size]}, "expression": "A @ x"},
            "a chain of 4": made.chain(rng, 4, size),
            "3 products": made.formula(rng, 3, size),
        }
        for name, spec in specs.items():
            operands = _operands(spec)
            ours, theirs = (partial(each, **operands) for each in (compile_spec(spec).positive, _by_hand(spec, np)))
            np.testing.assert_allclose(ours(), theirs(), atol=1e-9 * np.abs(theirs()).max())
            yield Row("Python", f"{name}, up to {size}", ours, "NumPy as written", theirs, is_brief=True)


def _run_rows(subject, folder, variants, libraries, **flags):
    """The operands are tiny and the rounds are fixed, so what is not the floor is overhead."""
    flags |= {"repeats": 3, "output": new_path()}
    # Each variant has a calibration and three samples, of 2.5 ms each.
    floor = python("-c", f"import {libraries}, time\nend = time.time() + {variants} / 100\nwhile time.time() < end: 0")
    against, reset = f"importing {libraries}, and the samples", partial(shutil.rmtree, flags["output"], True)
    arguments = [f"--{name}={value}" for name, value in flags.items()]
    yield Row("command", subject, command("run", folder, *arguments), against, floor, reset)
    yield Row("Python", subject, partial(specc.runtime.run, folder, **flags), against, floor, reset)


def run_rows(rng, options):
    for size in (1, 30):
        folder = made.write_specs(new_path(), (made.formula(rng, 3, 20) for _ in range(size)))
        yield from _run_rows(counted(size, "formula"), folder, 3 * size, "scipy.linalg")
        folder = made.write_specs(new_path(), (made.graph(rng, 3) for _ in range(size)))
        yield from _run_rows(counted(size, "graph"), folder, 2 * size, "cv2", framework="opencv")
        yield from _run_rows(
            f"2 functions on {counted(size, 'input')}", made.write_functions(new_path(), size), 2 * size, "numpy"
        )


def _remove_reports(folder):
    for path in set(folder.iterdir()) - {folder / "runs"}:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def render_rows(rng, options):
    first = next(iter(made.SHAPES))
    for size, shape in [(20, first), *((options.results, shape) for shape in list(made.SHAPES)[: options.shapes])]:
        folder = made.write_results(new_path(), shape, size, rng.random())
        subject, reset = f"{size:,} results, {shape}", partial(_remove_reports, folder)
        floor = "reading their JSON", python("-c", READ_JSON, folder)
        yield Row("command", subject, command("render", folder), *floor, reset)
        if shape == first:
            ours = partial(lambda out: render_site(specc.runtime.load_results(out, history=True).results, out), folder)
            yield Row("Python", subject, ours, *floor, reset)
        shutil.rmtree(folder)


def compare_rows(rng, options):
    for size in (20, options.results // 2):
        sides = [made.write_results(new_path(), next(iter(made.SHAPES)), size, rng.random()) for _ in "AB"]
        subject, floor = f"2 × {size:,} results", ("reading their JSON", python("-c", READ_JSON, *sides))
        yield Row("command", subject, command("compare", *sides), *floor)
        yield Row("Python", subject, partial(specc.runtime.compare, *sides), *floor)


def import_rows(rng, options):
    for tool, write in (("LAAB-Python", made.write_laab), ("numba_bench", made.write_numba_bench)):
        for size in (20, 2000):
            file, output, subject = write(new_path(), rng, size), new_path(), f"{size:,} results of {tool}"
            ours, reset = command("import", file, "-o", output), partial(shutil.rmtree, output, True)
            files = f"for name in range({size}): json.dump(list(range(200)), open(f'{output}/{{name}}', 'w'))"
            floor = python("-c", f"import json, os; os.makedirs('{output}', exist_ok=True)\n{files}")
            yield Row("command", subject, ours, "writing as many JSON files", floor, reset)
        yield Row("Python", subject, partial(read_foreign, [file]), "writing as many JSON files", floor, reset)


FEATURES = {
    "start": start_rows,
    "validate": validate_rows,
    "explain": explain_rows,
    "compile": compile_rows,
    "call": call_rows,
    "run": run_rows,
    "render": render_rows,
    "compare": compare_rows,
    "import": import_rows,
}


def processor_time():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def least_times(row, rounds, clock):
    if row.is_brief:
        return map(min, race({"ours": row.ours, "theirs": row.theirs}, 10 * rounds).values())
    times = [], []
    for _ in range(rounds):
        if min(times[0], default=0) < LONG_SECONDS:
            row.reset()
        for own, call in zip(times, (row.ours, row.theirs), strict=True):
            if min(own, default=0) < LONG_SECONDS:
                start = clock()
                with contextlib.redirect_stderr(io.StringIO()):
                    call()
                own.append(clock() - start)
    return map(min, times)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=f"of {', '.join(FEATURES)}")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--results", type=int, default=10_000, help="in a large results folder")
    parser.add_argument("--shapes", type=int, help="render only the first so many shapes of large folder")
    parser.add_argument("--processor-time", action="store_true", help="in place of the clock, on a shared machine")
    options = parser.parse_args()
    if unknown := set(options.features) - FEATURES.keys():
        parser.error(f"there is no feature {min(unknown)}")
    # An installed package comes with its bytecode.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    clock = processor_time if options.processor_time else time.perf_counter
    print("| Feature | Through | Input | Time | Peer or floor | Its time | Ratio |\n|---|---|---|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for feature in options.features or FEATURES:
            for row in FEATURES[feature](random.Random(options.seed), options):
                ours, theirs = least_times(row, options.rounds, clock)
                cells = feature, row.way, row.subject, format_seconds(ours), row.against, format_seconds(theirs)
                print(f"| {' | '.join(cells)} | {ours / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    main()
