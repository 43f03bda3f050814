"""The frameworks that plans compile to. A new framework is one new target in this list."""

from .base import FrameworkUnavailable, Target
from .cupy import CupyTarget
from .jax import JaxTarget
from .numpy import NumpyTarget
from .tensorflow import TensorflowTarget
from .torch import TorchTarget

_TARGETS = {
    target.name: target for target in (NumpyTarget(), JaxTarget(), TorchTarget(), TensorflowTarget(), CupyTarget())
}
FRAMEWORKS = tuple(_TARGETS)


def get_target(name: str) -> Target:
    try:
        return _TARGETS[name.lower()]
    except KeyError:
        raise ValueError(f"there is no framework {name!r}; choose from {', '.join(FRAMEWORKS)}") from None


__all__ = ["FRAMEWORKS", "FrameworkUnavailable", "Target", "get_target"]
