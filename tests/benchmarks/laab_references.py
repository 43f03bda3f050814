"""Each derived positive reference of specs/linalg beside a hand-written one: time and peak memory.

python tests/benchmarks/laab_references.py [--size 3000] [--framework jax] [NAME...]
"""

import argparse
import tracemalloc
from functools import partial
from pathlib import Path
from statistics import median

from timing import race, ratio, use_one_thread

use_one_thread("numpy", "jax")

import numpy as np  # noqa: E402
from scipy.linalg import blas  # noqa: E402
from scipy.sparse import csr_array  # noqa: E402

from specc.compiler import analyse, check_spec, variant_programs  # noqa: E402

SUITE = Path(__file__).parents[2] / "specs" / "linalg"


def shared(product, use):
    return lambda *operands: use(product(*operands))


def hoisted(A, B, V, Y):
    product = A @ B
    for i in range(3):
        Y = Y + (product + V[i][:, None] * V[i])
    return Y


HAND_WRITTEN = {
    "gemm": lambda A, B: blas.sgemm(1.0, A, B, trans_a=True),
    "trmm": lambda L, B: blas.strmm(1.0, L, B, lower=True),
    "syrk": lambda A: blas.ssyrk(1.0, A),
    "tridiagonal": lambda T, B: T @ B,
    "cse_sum": shared(lambda A, B: A.T @ B, lambda S: S + S),
    "cse_product": shared(lambda A, B: A.T @ B, lambda S: S.T @ S),
    "cse_unparenthesized": shared(lambda A, B: A.T @ B, lambda S: S.T @ S),
    "cse_suboptimal": lambda A, B, y: A.T @ (B @ (A.T @ (B @ y))),
    "chain_right_to_left": lambda H, x: H.T @ (H @ x),
    "chain_left_to_right": lambda y, H: (y.T @ H.T) @ H,
    "chain_mixed": lambda H, x, y: (H.T @ y) @ (x.T @ H),
    "factor_out": lambda A, B, C: A @ (B + C),
    "distribute": lambda A, H, x: A @ x - H.T @ (H @ x),
    "transpose_law": shared(lambda A, B: A.T @ B, lambda S: S.T @ S),
    "loop_invariant": hoisted,
    "partial_sum": lambda A, B: A[2, 2] + B[2, 2],
    "partial_product": lambda A, B: A[2, :] @ B[:, 2],
}


def operand(declared, rng):
    values = rng.standard_normal(declared.shape, np.float32)
    if "lower_triangular" in declared.properties:
        return np.tril(values)
    return np.triu(np.tril(values, 1), -1) if "tridiagonal" in declared.properties else values


def peak_bytes(function, operands):
    if hasattr(function, "lower"):
        memory = function.lower(*operands).compile().memory_analysis()
        return memory.temp_size_in_bytes + memory.output_size_in_bytes
    tracemalloc.start()
    function(*operands)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def compare(name, size, framework, rounds):
    problem = analyse(check_spec(SUITE / f"{name}.yaml"), {"n": size})
    program = variant_programs(problem, framework)["positive"]
    target, rng = program.target, np.random.default_rng(0)
    ours = [target.to_device(operand(each, rng), "cpu") for each in problem.operands.values()]
    # The hand-written ones get their operands as they like them best, outside the timer.
    if name == "tridiagonal":
        theirs = [csr_array(ours[0]), ours[1]]
    else:
        theirs = [np.asfortranarray(each) for each in ours] if problem.spec.reference == "blas" else ours
    rivals = {
        "derived": (program.build(), ours),
        "hand": (target.compile(HAND_WRITTEN[name], program.mode), theirs),
    }
    wait = target.waiter("cpu") or id
    calls = {key: partial(lambda f, args: wait(f(*args)), *rival) for key, rival in rivals.items()}
    times = race(calls, rounds)
    peaks = [peak_bytes(*rival) / 1e6 for rival in rivals.values()]
    print(
        f"{name:<20} {program.framework:<6} {median(times['derived']) * 1e3:10.3f} {median(times['hand']) * 1e3:10.3f}"
        f" {ratio(times['derived'], times['hand']):6.2f} {peaks[0]:11.1f} {peaks[1]:8.1f}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=HAND_WRITTEN)
    parser.add_argument("--size", type=int, default=3000)
    parser.add_argument("--framework", default="jax", choices=["jax", "numpy"])
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    print(f"{'':<20} {'on':<6} {'derived ms':>10} {'hand ms':>10} {'ratio':>6} {'derived MB':>11} {'hand MB':>8}")
    for each in options.names:
        compare(each, options.size, options.framework, options.rounds)
