"""Compares an engine with the reference on many random graphs: python tests/benchmarks/graph_fuzz.py halide 0 200"""

import random
import sys
from pathlib import Path

import numpy as np

from specc.compiler import compile_spec
from specc.compiler.targets.engine import Unsupported
from specc.compiler.vision.comparison import Reference

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
from random_graphs import BORDERS, named_outputs, noise, random_calls, spec_of


def main(engine: str, first: str, last: str) -> int:
    failures = 0
    for seed in range(int(first), int(last)):
        rng = random.Random(seed)
        sizes = {"width": rng.choice((1, 2, 3, 17, 63, 64, 65, 131, 641)), "height": rng.choice((1, 2, 3, 9, 67, 330))}
        spec = spec_of(random_calls(seed, rng.randint(1, 14), engine not in ("opencv", "openvx")), BORDERS[seed % 3])
        try:
            compiled = compile_spec(spec, engine, sizes=sizes)
        except Unsupported:
            continue
        reference = Reference(compiled.graph, noise(compiled.graph, seed))
        outputs = named_outputs(compiled, compiled.positive, reference.inputs)
        outputs = {name: compiled.engine.to_host(array) for name, array in outputs.items()}
        if all(np.array_equal(outputs[name], exact) for name, exact in reference.outputs.items()):
            continue
        comparison = reference.compare(outputs, compiled.engine.tolerance)
        if engine == "halide" or " is wrong in " in (comparison.message or ""):
            failures += 1
            print(f"seed {seed}, {sizes}, {spec['border']}: {comparison.message}\n{spec['graph']}\n", flush=True)
    print(f"{failures} of {int(last) - int(first)} graphs differ")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
