"""Operands that come from the user's own files."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from specc.compiler import Problem
from specc.compiler.property_checks import violation
from specc.schema import DataFile, Fault, SpecError


def read_data(file: DataFile) -> NDArray[Any]:
    return np.asarray(np.load(file.path, mmap_mode="r", allow_pickle=False))


def check_data_files(problem: Problem) -> None:
    """Raises SpecError for data that is not finite, or that breaks a declared property."""
    faults = []
    for name, declared in problem.spec.operands.items():
        if declared.file and (cause := _defect(problem, name, read_data(declared.file))):
            faults.append(Fault(declared.file.position, f"{declared.file.path.name} does not suit {name}: {cause}"))
    if faults:
        raise SpecError(faults)


def _defect(problem: Problem, name: str, data: NDArray[Any]) -> str | None:
    with np.errstate(over="ignore"):
        finite = np.isfinite(data.astype(problem.dtype, copy=False))
    if not finite.all():
        place = np.unravel_index(np.argmin(finite), data.shape)
        where = f" at [{', '.join(map(str, place))}]" if place else ""
        return f"it holds {data[place]}{where}, which is not finite in {problem.dtype}"
    # Properties hold to the precision that the data was saved in.
    return violation(data if data.dtype.kind == "f" else data.astype(np.float64), problem.operands[name].properties)
