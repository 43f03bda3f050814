"""The engines that graphs run on. A new engine is one new line here."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .engine import Engine

_ENGINES = {
    "halide": "halide.HalideEngine",
    "numpy": "arrays.NumpyEngine",
    "jax": "arrays.JaxEngine",
    "torch": "arrays.TorchEngine",
    "cupy": "arrays.CupyEngine",
    "opencv": "opencv.OpenCvEngine",
    "openvx": "openvx.OpenVxEngine",
}
ENGINES = tuple(_ENGINES)


def get_engine(name: str, mode: str | None = None, device: str | None = None, **options: Any) -> "Engine":
    """A new engine, from `name` or `name:mode`. `options` are its own, such as a library's path."""
    name, _, suffix = name.lower().partition(":")
    if name not in _ENGINES:
        raise ValueError(f"there is no engine {name!r} for graphs; choose from {', '.join(ENGINES)}")
    module, _, attribute = _ENGINES[name].partition(".")
    engine: Engine = getattr(importlib.import_module(f".{module}", __package__), attribute)(
        mode or suffix, device, **options
    )
    return engine


def default_engine() -> str:
    return "halide" if get_engine("halide").installed() else "numpy"
