"""Small files in the formats of LAAB-Python, numba_bench and openvx-mark."""

import json

LAAB = """\
Architecture:   x86_64
CPU(s):         8
Model name:     A processor
LAAB_REPS=3 LAAB_N=500 make run
[LAAB] C | mm_sgemm | ref_positive=1.0 s
[LAAB] C | mm_sgemm | ref_negative=5.0 s
[LAAB] C | mm_sgemm | ref_negative=5.0 s
[LAAB] C | mm_syrk | ref_positive=0.5 s
[LAAB] PyTorch | mm_sgemm | operator=2.0 s | linalg_matmul=1.1 s
[LAAB] PyTorch | mm_sgemm | operator=2.0 s | linalg_matmul=1.1 s
[LAAB] PyTorch | mm_syrk | operator=0.9 s | ref_negative=R+mm_sgemm
[LAAB] PyTorch | ../../mine | ref_positive=1e-3 s | operator=0.002 s | ref_negative=R-mm_lost
"""
NUMBA_BENCH = {
    "name": "../Row sums",
    "created": "2017-07-12T15:00:24",
    "xlabel": "Rows",
    "baseline": "numpy",
    "implementations": [{"name": "numpy", "description": "", "source": "def total(): ..."}, {"name": "numba"}],
    "results": [
        {"category": ["f8"], "numpy": {"x": [10, 20], "times": [4e-6, 8e-6]}, "numba": {"x": [20], "times": [2e-6]}}
    ],
}


def entry(name, rate=0, metrics=(), **changes):
    return {
        "name": name,
        "category": "framework_async" if metrics else "filters",
        "feature_set": "framework" if metrics else "vision",
        "mode": "framework" if metrics else "graph",
        "width": 1000,
        "height": 1000,
        "supported": True,
        "verified": True,
        "megapixels_per_sec": rate,
        "wall_clock": {"median_ms": 1000 / (rate or 1), "cv_percent": 1.5, "sample_count": 30},
        "framework_metrics": [{"name": n, "value": v, "unit": "x", "higher_is_better": True} for n, v in metrics],
        **changes,
    }


def mark(*entries):
    system = {"hostname": "h", "os_name": "Linux", "os_version": "6", "cpu_model": "A", "cpu_cores": 2, "ram_gb": 8}
    system["timestamp"] = "2027-01-01T00:00:00Z"
    return {"system": system, "openvx": {"implementation": "Vendor 1"}, "results": entries}


MARK = mark(
    entry("Box3x3", 100),
    entry("Box3x3", 1, mode="immediate"),
    entry("../Median", 400),
    entry("Min", 7, feature_set="enhanced_vision"),
    entry("Remap", verified=False, skip_reason="output verification failed"),
    entry("LBP", supported=False, skip_reason="kernel not available"),
    entry("Async_Single_Box3x3_x4", 5, [("async_overhead_ratio", 9), ("virtual_dividend", 0)]),
    entry("Async_Concurrent_Box3x3_x2", 5, [("concurrency_speedup", 1.5)]),
)


def write_foreign(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path
