"""Running, storing and comparing benchmarks. `run`, `status`, `load_results` and `compare` are for notebooks."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import compare, load_results, run, status

__all__ = ["compare", "load_results", "run", "status"]


def __getattr__(name: str) -> object:
    # Every command and worker imports this package, and needs none of them.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
