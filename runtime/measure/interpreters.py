"""`--python`: the same cases in other environments."""

import platform
import shutil
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

from ..errors import BadCall
from ..experiments.graph.engines import library_label
from ..experiments.interface import Case

SECONDS_TO_ANSWER = 120
_MARK = "specc-versions"
_PROBE = f"""
import platform, importlib.metadata, {__package__}.worker
print("{_MARK}", importlib.metadata.version("specc"), platform.python_version())
"""


def labelled_interpreters(given: Sequence[str]) -> dict[str, str]:
    """The path of each by its label. One that is given twice shows how far equal environments differ."""
    found: dict[str, str] = {}
    seen: Counter[str] = Counter()
    for typed in given:
        program = shutil.which("python", path=Path(typed, "bin")) or shutil.which(typed)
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


def in_interpreter(case: Case, label: str, python: str) -> Case:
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
