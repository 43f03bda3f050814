"""Looks at how an image file starts, without importing a library that could decode it."""

import os
import re
from pathlib import Path

_SIGNATURES = re.compile(rb"\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]|P[1-7]\s|BM|RIFF....WEBP", re.DOTALL)


def image_defect(path: Path) -> str | None:
    """Why it cannot be read as an image. Damage further in shows only when it is decoded."""
    # Path.is_file raises for a name that is too long, and opening a pipe would wait.
    if not os.path.isfile(path):  # noqa: PTH113
        return "is not a file"
    try:
        with path.open("rb") as file:
            start = file.read(12)
    except OSError as error:
        return f"cannot be read: {error.strerror}"
    return None if _SIGNATURES.match(start) else "is not a PNG, JPEG, TIFF, PNM, BMP or WebP image"
