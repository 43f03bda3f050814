"""`--python`: the same cases in other environments."""

import os
import platform
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

from ..errors import BadCall
from ..experiments.graph.engines import library_label
from ..experiments.interface import Case, Experiment

SECONDS_TO_ANSWER = 120
_MARK = "specc-versions"
_PROBE = f"""
import platform, importlib.metadata, {__package__}.worker
print("{_MARK}", importlib.metadata.version("specc"), platform.python_version())
"""
_PACKAGES = """
import sys, importlib.metadata
print(sys.version, sorted(f"{each.name} {each.version}" for each in importlib.metadata.distributions()))
"""


def labelled_interpreters(given: Sequence[str]) -> dict[str, str]:
    """The path of each by its label. One that is given twice shows how far equal environments differ."""
    found: dict[str, str] = {}
    seen: Counter[str] = Counter()
    for typed in given:
        inside = os.pathsep.join(str(Path(typed, folder)) for folder in ("bin", "Scripts"))
        program = shutil.which("python", path=inside) or shutil.which(typed)
        if program is None:
            raise BadCall(f"--python {typed} is neither a program nor a virtual environment")
        # Following the link would leave its virtual environment.
        path = Path(program).absolute()
        if (theirs := own_versions(str(path))["specc"]) != (ours := own_versions(None)["specc"]):
            raise BadCall(f"--python {typed} has specc {theirs}, and needs this one, {ours}")
        label = library_label(path)
        seen[label] += 1
        found[label if seen[label] == 1 else f"{label}-{seen[label]}"] = str(path)
    return found


def in_interpreters(
    jobs: Sequence[tuple[Experiment, Case]], interpreters: Mapping[str, str]
) -> list[tuple[Experiment, Case]]:
    """Each job once for each labelled interpreter, or as it is where there are none."""
    copies = [(experiment, _in_interpreter(case, *each)) for each in interpreters.items() for experiment, case in jobs]
    return copies or list(jobs)


def _in_interpreter(case: Case, label: str, python: str) -> Case:
    label = ", ".join(filter(None, [case.settings.label, label]))
    return replace(case, python=python, settings=replace(case.settings, label=label))


@cache
def own_versions(python: str | None) -> dict[str, str]:
    """Those of specc and Python in an interpreter, or in this one. Raises BadCall if it cannot be a worker."""
    if python is None:
        return {"specc": version("specc"), "python": platform.python_version()}
    try:
        done = subprocess.run(
            [python, "-P", "-c", _PROBE], stdin=subprocess.DEVNULL, capture_output=True, timeout=SECONDS_TO_ANSWER
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        reason = error.strerror if isinstance(error, OSError) else "it does not answer"
        raise BadCall(f"--python {python} cannot be run: {reason}") from None
    answer = done.stdout.decode(errors="replace").partition(_MARK)[2].split()
    if done.returncode or len(answer) < 2:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it gave no answer"
        raise BadCall(f"--python {python} cannot load specc ({reason}): install specc there, on Python 3.11 or later")
    return {"specc": answer[0], "python": answer[1]}


def installed_packages(python: str | None) -> str:
    """Text that changes with any version in an interpreter, or in this one."""
    command = [python or sys.executable, "-P", "-c", _PACKAGES]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).stdout.decode(errors="replace")
