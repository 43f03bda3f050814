"""What each framework offers on this machine. Asking means importing it, so a worker does."""

from concurrent.futures import ThreadPoolExecutor

from specc.compiler.targets import FRAMEWORKS, get_target

from ..errors import CaseFailure
from ..measure.client import Worker

SECONDS_TO_LOAD = 120


def framework_rows() -> list[tuple[str, str, str, str]]:
    """Name, version, modes and devices."""
    with ThreadPoolExecutor() as pool:
        return list(pool.map(_row, FRAMEWORKS))


def _row(name: str) -> tuple[str, str, str, str]:
    target = get_target(name)
    modes = ", ".join(target.modes)
    if not target.installed():
        return name, f"not installed: {target.install_hint}", modes, ""
    worker = Worker(target.environment(1, target.devices[-1]))
    try:
        found = worker.request("survey", SECONDS_TO_LOAD, framework=name)
    except (CaseFailure, TimeoutError) as failure:
        return name, f"cannot load: {str(failure) or 'it takes too long'}", modes, ""
    finally:
        worker.close()
    return name, found["versions"].get(name, ""), modes, ", ".join(found["devices"]) or "none"
