"""How long `specc run` takes, against the sum of the medians that it measures.

    python tests/benchmarks/run_overhead.py [--runs 5] [arguments of `specc run`]

By default it runs the linear algebra suite on JAX. One checked call and three rounds cost 4 times the sum.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from statistics import median


def timed_run(arguments: list[str]) -> tuple[float, list[dict]]:
    with tempfile.TemporaryDirectory() as output:
        command = [sys.executable, "-m", "specc.runtime.cli", "run", *arguments, "--json", "-o", output]
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True)
        seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(done.stderr)
    return seconds, json.loads(done.stdout)["results"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--runs", type=int, default=1)
    options, arguments = parser.parse_known_args()
    verdicts = []
    for _ in range(options.runs):
        seconds, results = timed_run(arguments or ["builtin:linalg", "--framework", "jax"])
        for result in results:
            loss = next((f"{each['value']:.3f}" for each in result["metrics"] if each["name"] == "loss"), "")
            samples = ", ".join(
                f"{name} {len(times)} × {median(times) * 1e3:.4g} ms" for name, times in result["samples"].items()
            )
            print(f"{result['spec']:36}{result['verdict'] or result['status']:14}{loss:8}{samples}")
        medians = sum(median(times) for result in results for times in result["samples"].values())
        print(
            f"{seconds:.1f} s is {seconds / medians:.2f} times the sum of the medians, {medians:.1f} s\n",
            flush=True,
        )
        verdicts.append([result["verdict"] for result in results])
    if options.runs > 1:
        by_case = zip(results, zip(*verdicts, strict=True), strict=True)
        unsteady = [f"{result['spec']} ({', '.join(seen)})" for result, seen in by_case if len(set(seen)) > 1]
        print(f"Verdicts that changed between runs: {'; '.join(unsteady) or 'none'}")


if __name__ == "__main__":
    main()
