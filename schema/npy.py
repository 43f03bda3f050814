"""Reads the header of a `.npy` file without importing NumPy."""

import ast
import math
import re
import stat
import warnings
from pathlib import Path
from typing import BinaryIO

_MAGIC = b"\x93NUMPY"
# NumPy's own reader refuses longer headers.
_MAX_HEADER_BYTES = 10_000
_REAL_DTYPE = re.compile(r"[<>|=]?[fiu](1|2|4|8|12|16)")
_SAVE_HELP = "write it with numpy.save"


class UnusableFile(Exception):
    def __init__(self, reason: str, help: str | None = None) -> None:
        super().__init__(reason)
        self.reason, self.help = reason, help


def read_shape(path: Path) -> tuple[int, ...]:
    """The shape of the real scalar, vector or matrix in the file. Raises UnusableFile for anything else."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnusableFile("is not a file")
        with path.open("rb") as file:
            dtype, shape = _read_header(file)
            data_bytes = status.st_size - file.tell()
    except (FileNotFoundError, ValueError):
        raise UnusableFile("does not exist", f"looked for {path}") from None
    except OSError as error:
        raise UnusableFile(f"cannot be read: {error.strerror}") from None
    if not (real := _REAL_DTYPE.fullmatch(dtype)):
        raise UnusableFile(f"does not hold real numbers: its dtype is {dtype}", "save floats or integers")
    if len(shape) > 2:
        raise UnusableFile(f"has {len(shape)} dimensions", "an operand is a scalar, a vector or a matrix")
    if 0 in shape:
        raise UnusableFile(f"holds an empty array, of shape {shape}")
    if data_bytes < (needed := math.prod(shape) * int(real[1])):
        raise UnusableFile(f"is cut short: it has {data_bytes:,} of {needed:,} bytes of data")
    return shape


def _read_header(file: BinaryIO) -> tuple[str, tuple[int, ...]]:
    if file.read(len(_MAGIC)) != _MAGIC:
        raise UnusableFile("is not a .npy file", _SAVE_HELP)
    version = file.read(2)
    length = int.from_bytes(file.read(2 if version == b"\1\0" else 4), "little")
    if version in (b"\1\0", b"\2\0", b"\3\0") and length <= _MAX_HEADER_BYTES:
        match _literal(file.read(length)):
            case {"descr": dtype, "fortran_order": bool(), "shape": tuple(shape)} if all(
                type(extent) is int and 0 <= extent < 2**63 for extent in shape
            ):
                return str(dtype), shape
    raise UnusableFile("has a damaged header", _SAVE_HELP)


def _literal(header: bytes) -> object:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(header.decode("latin-1"))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None
