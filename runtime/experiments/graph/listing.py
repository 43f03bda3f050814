"""What graph specs can use, for `specc list`."""

from specc.compiler.targets.engines import ENGINES, get_engine
from specc.compiler.vision.catalogue import catalogue

from ..interface import Listing
from .scenarios import SCENARIOS


def scenario_listing(framework_only: bool = False) -> Listing:
    shown = [each for each in SCENARIOS.values() if each.category or not framework_only]
    return Listing(("scenario", "category", "measures"), [(s.name, s.category or "", s.measures) for s in shown])


def kernel_listing() -> Listing:
    rows = [(kernel.usage, kernel.vx_function or "", kernel.feature_set) for kernel in catalogue().values()]
    return Listing(("kernel", "OpenVX function", "feature set"), sorted(rows))


def engine_listing() -> Listing:
    rows = [
        (
            each.name,
            "yes" if each.installed() else f"no: {each.install_hint}",
            *map(", ".join, (each.modes, each.devices)),
        )
        for each in map(get_engine, ENGINES)
    ]
    return Listing(("graph engine", "installed", "modes", "devices"), rows)
