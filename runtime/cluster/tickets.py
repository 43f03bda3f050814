"""How a case is recognised from one submission to the next, on a host that cannot know the nodes' fingerprints."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..experiments.interface import Case, Options
from ..measure.interpreters import installed_packages
from ..results.machine import digest_files
from .request import Request


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


def slot(case: Case, options: Options, request: Request) -> str:
    """Which case, on which nodes. Without `--threads`, the number of threads is the node's to decide."""
    if not options.threads:
        case = replace(case, settings=replace(case.settings, threads=0))
    return _digest(case.identity(), request.node_type)


def terms(case: Case, options: Options, request: Request) -> str:
    """What else must be equal for one job to stand for another."""
    rivals = options.implementations, options.resources, options.device
    cores = None if request.is_exclusive else request.count("cpus")
    return _digest(case.digest, case.seed, case.diagnose, rivals, cores, request.setup)


def source(case: Case) -> str:
    """What must not change while a job is pending. A benchmark's data may, as its other jobs can write it."""
    return str(case.details.get("code_digest", case.digest))


def software(cases: Iterable[Case]) -> str:
    """A change in it may change a fingerprint. The node then decides whether it has."""
    cases = list(cases)
    pythons = dict.fromkeys([None, *(case.python for case in cases)])
    libraries = sorted({Path(case.details["library"]) for case in cases if "library" in case.details})
    return _digest(list(map(installed_packages, pythons)), digest_files(libraries))
