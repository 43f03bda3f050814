"""specc's graph times against openvx-mark's, on one library, the two taking turns.

python tests/benchmarks/openvx_mark.py path/to/openvx-mark path/to/libopenvx.so [RESOLUTION] [TURNS]

openvx-mark must be linked against that same library.
"""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

KERNELS = (
    "GraphDividend_Box3x3_x4,GraphDividend_MixedFilters,ParallelBranches_Box3x3,VerifyChain_Box3x3,"
    "Async_Single_Box3x3_x4,Async_Concurrent_Box3x3_x2"
)


def figures(results, name_of):
    """Only the two dividend chains share metric names."""
    return {
        (metric["name"], "mixed" if "mixed" in name_of(result).lower() else ""): metric["value"]
        for result in results
        for metric in result.get("framework_metrics") or result.get("metrics", [])
    }


def of_mark(program, resolution, folder):
    flags = ["--feature-set", "framework", "--resolution", resolution, "--iterations", "30", "--output-dir", folder]
    subprocess.run([program, *flags], check=True, capture_output=True)
    document = json.loads(Path(folder, "benchmark_results.json").read_text())
    score = document["scores"]["framework_score"]
    return figures(document["results"], lambda result: result["name"]) | {("framework_score", ""): score}


def of_specc(library, resolution, folder):
    flags = ["--openvx-lib", library, "--kernel", KERNELS, "--resolution", resolution, "-o", folder, "--run-only"]
    command = [sys.executable, "-m", "specc.runtime.cli", "run", "builtin:openvx/framework", *flags, "--json"]
    document = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    for result in document["results"]:
        if result["status"] != "ok":
            print(f"{result['spec']} is {result['status']}: {result['message']}")
    scores = {(score["name"], ""): score["value"] for score in document["scores"]}
    return figures(document["results"], lambda result: result["spec"]) | scores


def main(program, library, resolution="FHD", turns="3"):
    theirs, ours = defaultdict(list), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(int(turns)):
            for found, measure, subject in ((theirs, of_mark, program), (ours, of_specc, library)):
                for key, value in measure(subject, resolution, folder).items():
                    found[key].append(value)
    print(f"{'':34} {'openvx-mark':>12} {'specc':>10} {'ratio':>7}")
    for key in theirs:
        if key in ours and (their := median(theirs[key])):
            print(f"{' '.join(key):34} {their:12.3f} {median(ours[key]):10.3f} {median(ours[key]) / their:7.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
