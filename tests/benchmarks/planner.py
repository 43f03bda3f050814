"""The planner beside its peers, on any folder of expression specs.

python tests/benchmarks/planner.py FOLDER [--largest 1000] [--only NAME...]

If the folder has a linnea.csv (spec, linnea_flops, linnea_seconds), FLOPs and planning time are compared with it at
the specs' own sizes. Run times are on one core with the largest size scaled to --largest, against NumPy and jax.jit
on the formula as written, and against PyTensor with its assumptions declared, where that is installed.
Means are geometric, and leave out specs named random_*.
"""

import argparse
import csv
import importlib.util
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

from timing import race, ratio, use_one_thread

use_one_thread("numpy", "jax")

import numpy as np  # noqa: E402

from specc.compiler import analyse, check_spec, compile_spec, explain  # noqa: E402
from specc.compiler.targets import get_target  # noqa: E402
from specc.runtime.experiments.expression.inputs import make_inputs  # noqa: E402

ASSUMPTIONS = {
    **{name: [name] for name in ("diagonal", "lower_triangular", "upper_triangular", "symmetric", "orthogonal")},
    "spd": ["symmetric", "positive_definite"],
    "spsd": ["symmetric"],
}


def pytensor_function(compiled):
    """PyTensor's functions have NumPy's names, so it runs the source that NumPy does."""
    import pytensor
    import pytensor.tensor as pt
    from pytensor.assumptions.specify import assume

    inputs, assumed = [], []
    for operand in compiled.problem.operands.values():
        inputs.append(pt.tensor(operand.name, shape=operand.shape, dtype=compiled.problem.dtype))
        flags = {flag: True for name in operand.properties for flag in ASSUMPTIONS.get(name, [])}
        assumed.append(assume(inputs[-1], **flags) if flags else inputs[-1])
    source = compiled.written.source.replace("import numpy as np", "").replace("dtype=np.", "dtype=numpy.")
    names = {"np": pt, "numpy": np}
    exec(source.replace("np.trace", "np.linalg.trace"), names)
    return pytensor.function(inputs, names["written"](*assumed), on_unused_input="ignore", trust_input=True)


def against_linnea(spec, row):
    plans = [explain(analyse(spec)) for _ in range(3)]
    return {
        "FLOPs/Linnea": plans[0].positive.flops / float(row["linnea_flops"]),
        "plans sooner": float(row["linnea_seconds"]) / median(plan.plan_seconds for plan in plans),
    }


def run_times(spec, largest, rounds):
    own = analyse(spec).sizes
    sizes = {name: max(2, round(size * largest / max(own.values()))) for name, size in own.items()}
    compiled, jax = compile_spec(spec, sizes=sizes), get_target("jax")
    inputs = make_inputs(compiled.problem, seed=0)
    operands = {name: value.astype(compiled.problem.dtype) for name, value in inputs.operands.items()}
    jitted = compile_spec(spec, "jax", sizes=sizes).written.unchecked
    on_jax = [jax.to_device(value, "cpu") for value in operands.values()]
    calls = {
        "specc": partial(compiled.positive, **operands),
        "NumPy": partial(compiled.written, **operands),
        "JAX": lambda: jax.load().block_until_ready(jitted(*on_jax)),
    }
    if importlib.util.find_spec("pytensor"):
        try:
            calls["PyTensor"] = partial(pytensor_function(compiled), *operands.values())
        except (AttributeError, TypeError) as error:
            print(f"PyTensor cannot express the next spec: {error}")
    for call in calls.values():
        outputs = call()
        inputs.checker.check([np.asarray(each) for each in (outputs if type(outputs) in (tuple, list) else [outputs])])
    times = race(calls, rounds)
    ours = times.pop("specc")
    speedups = {f"× {name}": ratio(theirs, ours) for name, theirs in times.items()}
    return {"ms": median(ours) * 1e3, **speedups, "× faster": min(speedups["× NumPy"], speedups["× JAX"])}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--largest", type=int, default=1000, help="0 leaves the run times out")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", nargs="*", default=[""])
    options = parser.parse_args()
    table = options.folder / "linnea.csv"
    linnea = {row["spec"]: row for row in csv.DictReader(table.read_text().splitlines())} if table.exists() else {}
    columns = defaultdict(list)
    for path in sorted(options.folder.glob("*.yaml")):
        if any(part in path.stem for part in options.only):
            spec = check_spec(path)
            figures = against_linnea(spec, linnea[path.stem]) if path.stem in linnea else {}
            figures |= run_times(spec, options.largest, options.rounds) if options.largest else {}
            show(path.stem, figures)
            for name, value in figures.items() if not path.stem.startswith("random_") else ():
                columns[name].append(value)
    show("geometric mean", {name: geometric_mean(values) for name, values in columns.items()})


def show(label, figures):
    print(f"{label:<38}", *(f"{name} {value:<7.3g}" for name, value in figures.items()), flush=True)


if __name__ == "__main__":
    main()
