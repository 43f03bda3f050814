"""Where a result came from: the machine, the commit and the environment."""

import hashlib
import json
import os
import platform
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

import psutil

from .model import Machine

# Results get published, and an environment holds secrets: only variables known to affect speed are kept.
RECORDED_VARIABLES = (
    "AGO_THREAD_CONFIG",
    "CUDA_VISIBLE_DEVICES",
    "JAX_ENABLE_X64",
    "JAX_PLATFORMS",
    "MALLOC_MMAP_THRESHOLD_",
    "MALLOC_TRIM_THRESHOLD_",
    "MKL_NUM_THREADS",
    "NUMBA_DISABLE_JIT",
    "NUMBA_NUM_THREADS",
    "NUMBA_THREADING_LAYER",
    "NVIDIA_TF32_OVERRIDE",
    "OMP_NUM_THREADS",
    "OMP_PLACES",
    "OMP_PROC_BIND",
    "OPENBLAS_CORETYPE",
    "OPENBLAS_NUM_THREADS",
    "PJRT_NPROC",
    "TF_ENABLE_ONEDNN_OPTS",
    "TF_XLA_FLAGS",
    "VECLIB_MAXIMUM_THREADS",
    "XLA_FLAGS",
)


def recorded_environment(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: environment[name] for name in RECORDED_VARIABLES if name in environment}


def usable_cores() -> int:
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # Not every Slurm binds a job to the CPUs that it was given.
    given = os.environ.get("SLURM_CPUS_ON_NODE", "")
    return min(visible, int(given) or visible) if given.isdecimal() else visible


def available_memory() -> int:
    """Bytes that can be had without swapping, or passing the limit of a container or a cluster job."""
    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):
        group = Path(Path("/proc/self/cgroup").read_text("utf-8", "replace").rpartition("0::/")[2].strip())
        for folder in (group, *group.parents):
            with suppress(OSError, ValueError):
                limit = int(Path("/sys/fs/cgroup", folder, "memory.max").read_text("utf-8", "replace"))
                free = min(free, limit - psutil.Process().memory_info().rss)
    return free


@cache
def this_machine() -> Machine:
    return Machine(
        host=platform.node(),
        system=f"{platform.system()} {platform.release()} {platform.machine()}",
        processor=_processor(),
        cores=usable_cores(),
        memory=psutil.virtual_memory().total,
    )


def cluster_machine(name: str) -> Machine:
    """This node as one of its like in a partition, which report slightly different amounts of memory."""
    node = this_machine()
    processor = " + ".join([node.processor, *_gpu_models()])
    return replace(node, host=name, processor=processor, memory=int(float(f"{node.memory:.2g}")))


def _gpu_models() -> list[str]:
    command = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    try:
        listing = subprocess.run(command, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return []
    return sorted(set(listing.decode(errors="replace").splitlines()))


def _processor() -> str:
    try:
        lines = Path("/proc/cpuinfo").read_text("utf-8", "replace").splitlines()
    except OSError:
        lines = []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, None) or platform.processor() or platform.machine()


@cache
def git_commit(folder: Path) -> str | None:
    """The commit of the repository around `folder`, ending in `-dirty` if tracked files differ from it."""
    command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=no"]
    try:
        lines = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout.splitlines()
    except (OSError, subprocess.CalledProcessError):
        return None
    commit = lines[0].split()[-1].decode()
    if commit == "(initial)":
        return None
    return commit if all(line.startswith(b"#") for line in lines) else f"{commit}-dirty"


def digest_files(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def fingerprint(spec_digest: str, machine: Machine, versions: Mapping[str, str]) -> str:
    text = json.dumps([spec_digest, asdict(machine), versions], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]
