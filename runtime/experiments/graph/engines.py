"""From `--framework` and `--openvx-lib` to the engines that a run uses."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from specc.compiler.targets import FRAMEWORKS, FrameworkUnavailable
from specc.compiler.targets.engine import IMMEDIATE_MODE, Engine
from specc.compiler.targets.engines import ENGINES, default_engine, get_engine
from specc.compiler.targets.openvx import LIBRARY_VARIABLE, OpenVxEngine

from ...errors import BadCall
from ..interface import Case, Options

# `--mode both` is graph mode and immediate mode.
BOTH_MODES = "both"
# Folders whose names say nothing of the vendor.
_COMMON_FOLDERS = frozenset({"lib", "lib64", "bin", "build", "install", "release", "debug", "target", "linux", "x64"})


@dataclass(frozen=True)
class Choice:
    name: str
    mode: str
    device: str
    label: str | None
    library: str | None = None


def mode_applies(asked: str, case: Case) -> bool:
    return case.settings.mode in (Engine.modes if asked == BOTH_MODES else [asked])


def chosen_engines(options: Options) -> list[Choice]:
    """A framework that only runs expressions is passed over."""
    asked = list(options.frameworks)
    if options.openvx_libraries and OpenVxEngine.name not in dict(asked):
        asked.append((OpenVxEngine.name, None))
    chosen = []
    for name, own_mode in asked or [(default_engine(), None)]:
        if name not in ENGINES:
            if name in FRAMEWORKS:
                continue
            raise BadCall(f"there is no engine {name!r} for graphs: choose from {', '.join(ENGINES)}")
        engine = get_engine(name)
        modes, device = _modes(engine, own_mode, options.mode), options.device or engine.devices[0]
        if not isinstance(engine, OpenVxEngine):
            chosen += [Choice(name, mode, device, options.label) for mode in modes]
            continue
        for path in _libraries(options, engine):
            label = ", ".join(filter(None, [options.label, library_label(path)]))
            chosen += [Choice(name, mode, device, label, str(path)) for mode in modes]
    return list(dict.fromkeys(chosen))


def _modes(engine: Engine, own: str | None, common: str | None) -> Sequence[str]:
    """The one after the framework's name must exist. `--mode` is for the engines that have it."""
    if (own or common) == BOTH_MODES and IMMEDIATE_MODE in engine.modes:
        return engine.modes
    if own and own not in engine.modes:
        raise BadCall(f"{engine.name} has no mode {own!r} for graphs: choose from {', '.join(engine.modes)}")
    return [own or (common if common and common in engine.modes else engine.modes[0])]


def _libraries(options: Options, engine: OpenVxEngine) -> list[Path]:
    if options.openvx_libraries:
        return [path.resolve() for path in options.openvx_libraries]
    if engine.path is None:
        raise BadCall(f"--framework openvx needs a library: {engine.install_hint}")
    if not engine.path.is_file():
        raise BadCall(f"{LIBRARY_VARIABLE} is {engine.path}, which is not a file")
    return [engine.path.resolve()]


def library_label(path: Path) -> str:
    """It goes by the place and not the contents, so that a rebuilt library can be compared with its past."""
    folder = next((name for name in reversed(path.parent.parts[1:]) if name.lower() not in _COMMON_FOLDERS), "openvx")
    return f"{folder}-{hashlib.sha256(bytes(path)).hexdigest()[:6]}"


def engine_of(case: Case) -> Engine:
    """Raises FrameworkUnavailable."""
    library = {"library": case.details["library"]} if "library" in case.details else {}
    return get_engine(case.framework, case.settings.mode, case.settings.device, **library)


def worker_environment(case: Case) -> dict[str, str]:
    try:
        return engine_of(case).environment(case.settings.threads, case.settings.device)
    except FrameworkUnavailable:
        return {}  # The worker meets the same refusal, and it becomes the case's result.
