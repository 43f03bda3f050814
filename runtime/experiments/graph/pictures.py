"""A synthetic scene or an image file, in any image format. A picture is rows of RGB pixels, as floats from 0 to 1."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from specc.compiler.targets.engines import get_engine
from specc.compiler.vision.datatypes import Image
from specc.compiler.vision.encodings import DEFAULT

from ...errors import CaseFailure

Picture = NDArray[Any]

# The same at every resolution, so that the work for each pixel is too.
_PIXELS_A_SHAPE = 6000
_FEWEST_SHAPES = 4
_RADII = (8, 48)
_DISC_SHARE = 0.25
# Of the shading, in pixels. The short ones give optical flow something to follow inside a shape.
_WAVELENGTHS = (19, 41, 300)
_SHADING, _GRAIN = 0.03, 0.008
_RED, _, _BLUE = DEFAULT.shares


def scene(height: int, width: int, random: np.random.Generator) -> Picture:
    """Overlapping discs and tilted rectangles, with soft shading and a little grain."""
    picture = np.full((height, width, 3), 0.5, np.float32)
    for index in range(max(_FEWEST_SHAPES, height * width // _PIXELS_A_SHAPE)):
        colour = random.uniform(0.1, 0.35, 3) + 0.55 * (index % 2)
        _draw_shape(picture, colour, random)
    shade = random.random((height, width), np.float32) * _GRAIN
    for wavelength in _WAVELENGTHS:
        down, across = (np.sin(2 * np.pi * (np.arange(n) / wavelength + random.random())) for n in (height, width))
        shade += np.outer((_SHADING * down).astype(np.float32), across.astype(np.float32))
    picture += shade[..., None]
    return picture


def _draw_shape(picture: Picture, colour: NDArray[Any], random: np.random.Generator) -> None:
    extents = picture.shape[:2]
    long, short = random.uniform(*_RADII, 2) * min(1, min(extents) / (4 * _RADII[1]))
    reach, angle = int(np.hypot(long, short)) + 1, random.uniform(0, np.pi)
    centre = random.integers(extents)
    box = tuple(slice(max(at - reach, 0), min(at + reach + 1, end)) for at, end in zip(centre, extents, strict=True))
    down, across = (each - at for each, at in zip(np.ogrid[box], centre, strict=True))
    if random.random() < _DISC_SHARE:
        inside = np.hypot(down, across) <= long
    else:
        cos, sin = np.cos(angle), np.sin(angle)
        inside = (abs(across * cos + down * sin) <= long) & (abs(down * cos - across * sin) <= short)
    picture[box][inside] = colour


def read_image(path: Path) -> NDArray[Any]:
    """Raises CaseFailure, or FrameworkUnavailable without OpenCV."""
    cv2 = get_engine("opencv").load()
    try:
        pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    except (OSError, cv2.error):
        pixels = None
    if pixels is None or pixels.dtype.kind != "u":
        raise CaseFailure("error", f"cannot read {path} as an image: use a PNG, JPEG, TIFF or PNM of 8 or 16 bits")
    return np.asarray(pixels)


def from_file(path: Path, height: int, width: int) -> Picture:
    cv2, pixels = get_engine("opencv").load(), read_image(path)
    picture = pixels[..., ::-1].astype(np.float32) / np.iinfo(pixels.dtype).max
    shrinks = height * width < picture.shape[0] * picture.shape[1]
    scaled: Picture = cv2.resize(
        picture, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    )
    return scaled


def in_format(picture: Picture, image: Image) -> Any:
    """A format with one channel gets the luma. Black and white are the ends of its type's range."""
    planes = []
    for levels, layout in zip(_planes(picture, image.format), image.layouts, strict=True):
        least, most = layout.limits
        # Single precision would round the top of a 32-bit range past its end.
        span = (np.float64 if most > 2**16 else np.float32)(most - least)
        planes.append((np.rint(np.clip(levels, 0, 1) * span) + least).astype(layout.dtype, order="C"))
    return image.join(planes)


def _planes(picture: Picture, format: str) -> list[NDArray[Any]]:
    if format == "RGB":
        return [picture]
    if format == "RGBX":
        return [np.dstack([picture, np.ones_like(picture[..., 0])])]
    red, green, blue = np.moveaxis(picture, 2, 0)
    y = green + _RED * (red - green) + _BLUE * (blue - green)
    u, v = (blue - y) / (2 - 2 * _BLUE) + 128 / 255, (red - y) / (2 - 2 * _RED) + 128 / 255
    match format:
        case "YUV4":
            return [y, u, v]
        case "IYUV":
            return [y, _means(u, 2), _means(v, 2)]
        case "NV12" | "NV21":
            return [y, np.dstack([_means(each, 2) for each in ((u, v) if format == "NV12" else (v, u))])]
        case "YUYV" | "UYVY":
            chroma = np.dstack([_means(u, 1), _means(v, 1)]).reshape(y.shape)
            return [np.dstack((y, chroma) if format == "YUYV" else (chroma, y))]
    return [y]


def _means(plane: NDArray[Any], rows: int) -> NDArray[Any]:
    """Of blocks two pixels wide."""
    means: NDArray[Any] = plane.reshape(plane.shape[0] // rows, rows, -1, 2).mean(axis=(1, 3))
    return means
