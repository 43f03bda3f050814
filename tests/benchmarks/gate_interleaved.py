"""How often two interleaved interpreters show that one of them does 5% more work. It needs a POSIX shell.

python tests/benchmarks/gate_interleaved.py --trials 10
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from specc.runtime import compare, run

BENCH = """
name: Roots
input_generator: impl.py:inputs
implementations: [{name: loop, function: impl.py:loop}]
"""
CODE = """
import math, os

STEPS = int(os.environ["STEPS"])

def inputs():
    yield dict(x=1, input_args=())

def loop():
    return sum(map(math.sqrt, range(STEPS)))
"""


def interpreter(folder, steps):
    path = folder / f"python{steps}"
    path.write_text(f'#!/bin/sh\nSTEPS={steps} exec "{sys.executable}" "$@"\n')
    path.chmod(0o755)
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=10)
    outcomes = Counter()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "bench.yaml").write_text(BENCH)
        (folder / "impl.py").write_text(CODE)
        pythons = [interpreter(folder, steps) for steps in (20_000, 21_000)]
        for _ in range(parser.parse_args().trials):
            (row,) = compare(run(folder / "bench.yaml", python=pythons, output=folder / "out", run_only=True))
            print(f"{row['ratio']:.3f} ({row['low']:.3f} to {row['high']:.3f}): {row['outcome']}")
            outcomes[row["outcome"]] += 1
    print(dict(outcomes))


if __name__ == "__main__":
    main()
