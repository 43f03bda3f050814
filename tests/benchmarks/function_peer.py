"""specc against numba_bench, on four benchmarks of a numba-examples checkout: the wall time, and each point's time.

    python tests/benchmarks/function_peer.py CHECKOUT --peer "numba_bench"

The peer's command gets numba_bench's own arguments. It draws no plots, while specc writes its pages.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

BENCHMARKS = ("blackscholes", "lennard_jones", "kernel", "zero_suppression")


def timed_run(command, checkout):
    """The seconds that it took, and the best time of each point."""
    with tempfile.TemporaryDirectory() as output:
        start = time.perf_counter()
        subprocess.run([*command, "--root", checkout, "-o", output, *BENCHMARKS], check=True, capture_output=True)
        seconds = time.perf_counter() - start
        documents = [json.loads(path.read_text()) for path in Path(output).rglob("results.json")]
    return seconds, {
        (document["name"], *curves["category"], name, x): best
        for document in documents
        for curves in document["results"]
        for name in curves.keys() - {"category"}
        for x, best in zip(curves[name]["x"], curves[name]["times"], strict=True)
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout")
    parser.add_argument("--peer", required=True, type=shlex.split, help="the command that starts numba_bench")
    arguments = parser.parse_args()
    own_seconds, own = timed_run([sys.executable, "-m", "specc.runtime.cli", "run"], arguments.checkout)
    peer_seconds, peer = timed_run([*arguments.peer, "--run-only"], arguments.checkout)
    if own.keys() != peer.keys():
        sys.exit(f"only one of the two measured {own.keys() ^ peer.keys()}")
    ratios = {point: own[point] / peer[point] for point in sorted(own)}
    for point, ratio in ratios.items():
        if abs(ratio - 1) > 0.1:
            print(*point, f"{own[point]:.3g} s against {peer[point]:.3g} s")
    close = sum(abs(ratio - 1) <= 0.1 for ratio in ratios.values())
    print(f"{close} of {len(ratios)} points within 10%, median ratio {median(ratios.values()):.3f}")
    print(f"specc {own_seconds:.1f} s, numba_bench {peer_seconds:.1f} s: {own_seconds / peer_seconds:.2f} of its time")


if __name__ == "__main__":
    main()
