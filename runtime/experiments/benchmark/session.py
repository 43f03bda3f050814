"""A worker's view of a benchmark: what it runs on, and the one input that is in memory."""

import gc
from functools import cache, partial
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from specc.compiler.targets import get_target
from specc.schema import BenchmarkSpec, read_spec_as

from ...errors import CaseFailure
from ...results.model import Point
from ..interface import Case, Platform
from .arguments import InputSet
from .generator import Inputs
from .loading import load_function, open_to_imports
from .referee import Referee
from .sources import digest_of_own_package, survey_sources
from .switches import Switches
from .variants import FunctionVariant

# These generate the machine code of the library that brings them.
_COMPILERS = {"numba": "llvmlite", "jax": "jaxlib"}


class Session:
    def __init__(self, path: Path, code_digest: str, seed: int, threads: int) -> None:
        self._spec = read_spec_as(path, BenchmarkSpec).whole()
        sources = survey_sources(path, self._spec)
        if sources.code_digest != code_digest:
            raise CaseFailure("error", "the spec or one of its files changed after the run began")
        # Taken before any of its code loads, so that a fingerprint does not depend on which implementations ran.
        numpy = get_target("numpy")
        self.platform = Platform(numpy.versions() | _versions(sources.libraries), numpy.threads_in_effect())
        open_to_imports(self._spec.folder)
        self._seed = seed
        self._switches = Switches(threads)
        self._inputs: Inputs | None = None
        self._current: InputSet | None = None

    def seek(self, index: int) -> Point | None:
        """A new worker replays the inputs before this one. No input is held while the next is made."""
        self._switches.hand_to(None)
        # With a compiler loaded, a collection takes as long as measuring a small input.
        needs_collecting = self._current is not None and self._current.may_hold_cycles
        self._current = None
        if needs_collecting:
            gc.collect()
        if self._inputs is None:
            self._inputs = Inputs(partial(load_function, self._spec.input_generator), self._seed)
            if self._spec.validator:
                load_function(self._spec.validator)
        while self._inputs.made < index:
            if self._inputs.next() is None:
                return None
        made = self._inputs.next()
        self._current = InputSet(made) if made else None
        return made.point if made else None

    def variants(self) -> dict[str, FunctionVariant]:
        assert self._current is not None
        referee = Referee(self._spec, self._current)
        return {
            each.name: FunctionVariant(each, self._current, referee, self._switches)
            for each in self._spec.implementations
        }


_sessions = cache(Session)


def session_of(case: Case) -> Session:
    return _sessions(Path(case.path), case.details["code_digest"], case.seed, case.settings.threads)


def _versions(libraries: frozenset[str]) -> dict[str, str]:
    versions = {}
    for name in sorted({*libraries, *(_COMPILERS[name] for name in libraries & _COMPILERS.keys())}):
        if (found := find_spec(name)) is None:
            continue
        try:
            versions[name] = metadata.version(name)
        except metadata.PackageNotFoundError:
            # This reads the files of every package, so it is the second choice.
            versions |= {owner: metadata.version(owner) for owner in metadata.packages_distributions().get(name, ())}
        if code := digest_of_own_package(found):
            versions[name] = f"{versions.get(name, '')}+{code:.12}"
    return versions
