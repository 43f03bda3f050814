"""How often the regression gate trips on unchanged code, and how often on a planted 30% slowdown.

    python tests/benchmarks/gate_rates.py FOLDER --runs 6

Each run takes the shipped function benchmarks with the default settings, and is added to FOLDER. Every ordered pair of
the runs there is one comparison, so comparisons share runs and are not independent. `--runs 0` only counts.

Two compute-bound benchmarks get a further implementation, which calls `numba` and then does 30% of its work again.
For a planted slowdown, the later run's results of that one stand in for `numba` in one benchmark.
"""

import argparse
import shutil
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace
from importlib.resources import files
from itertools import permutations
from pathlib import Path
from statistics import median

import yaml

from specc.runtime.results.compare import Side, compare_sides
from specc.runtime.results.store import read_run

ORIGINAL, SLOWED = "numba", "slowed"
PLANTS = {
    "kernel_density": """
from with_numba import density

def slowed(points, data, bandwidth):
    density(points, data[: 3 * len(data) // 10], bandwidth=bandwidth)
    return density(points, data, bandwidth=bandwidth)
""",
    "black_scholes": """
from with_numba import price

def slowed(spot, strike, years, rate, sigma):
    part = 3 * len(spot) // 10
    price(spot[:part], strike[:part], years[:part], rate=rate, sigma=sigma)
    return price(spot, strike, years, rate=rate, sigma=sigma)
""",
}


def copy_with_plants(root):
    shutil.copytree(Path(str(files("specc.specs")), "functions"), root, dirs_exist_ok=True)
    for name, source in PLANTS.items():
        spec = yaml.safe_load((root / name / "bench.yaml").read_text())
        spec["implementations"].append({"name": SLOWED, "function": "slowed.py:slowed"})
        (root / name / "bench.yaml").write_text(yaml.safe_dump(spec))
        (root / name / "slowed.py").write_text(source)


def side(results, slowed_in=None):
    kept = [
        each for each in results if each.framework != SLOWED and (each.spec, each.framework) != (slowed_in, ORIGINAL)
    ]
    planted = [
        replace(
            each, framework=ORIGINAL, samples={ORIGINAL: each.samples[SLOWED]}, workers={ORIGINAL: each.workers[SLOWED]}
        )
        for each in results
        if (each.spec, each.framework) == (slowed_in, SLOWED)
    ]
    return Side(results[0].run, kept + planted, {})


def contrasts(runs, slowed_in=None):
    return [compare_sides([side(old), side(new, slowed_in)]).contrasts[0] for old, new in permutations(runs, 2)]


def report(runs):
    unchanged = contrasts(runs)
    print(f"{len(runs)} runs: unchanged code trips {sum(bool(c.regressions) for c in unchanged)} of {len(unchanged)}")
    for result, reason in (regression for contrast in unchanged for regression in contrast.regressions):
        print(f"  {result.run} {result.spec} {result.case}: {reason}")
    times = [time for contrast in unchanged for case in contrast.cases for time in case.times]
    print(f"  outcomes of its {len(times)} times: {dict(Counter(time.outcome for time in times))}")
    bare = sum(any(time.ratio > 1.1 for case in contrast.cases for time in case.times) for contrast in unchanged)
    print(f"  the threshold alone would trip {bare}")
    for name in PLANTS:
        planted = [
            [case for case in contrast.cases if (case.after.spec, case.after.framework) == (name, ORIGINAL)]
            for contrast in contrasts(runs, name)
        ]
        caught = sum(any(case.regressions for case in cases) for cases in planted)
        ratio = median(case.times[0].ratio for cases in planted for case in cases)
        print(f"{name}, slowed {ratio:.2f}× in the median: caught {caught} of {len(planted)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=6)
    parser.add_argument("--only", nargs="+", default=[], help="benchmarks, which must include the two with a plant")
    arguments = parser.parse_args()
    root, output = arguments.folder / "specs", arguments.folder / "out"
    copy_with_plants(root)
    for _ in range(arguments.runs):
        start = time.monotonic()
        command = [sys.executable, "-m", "specc.runtime.cli", "run", "--root", root, "-o", output, "--run-only"]
        subprocess.run([*command, *arguments.only], check=True, capture_output=True)
        print(f"a run took {time.monotonic() - start:.0f} s")
    runs = [read_run(run).results for run in sorted(output.glob("runs/*"))]
    # One that was cut short would count as absent cases.
    runs = [run for run in runs if len(run) == max(map(len, runs))]
    if len(runs) > 1:
        report(runs)


if __name__ == "__main__":
    main()
