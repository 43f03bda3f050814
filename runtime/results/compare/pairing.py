"""Which result of one side stands against which of another, and what differs between them besides speed."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace

from ...units import format_bytes
from ..model import Machine, Result

Pair = tuple[Result, Result]
_Likeness = Callable[[Result], Hashable]

# Each is tried on what the ones before it left over.
_WITHIN_A_FRAMEWORK: tuple[_Likeness, ...] = (
    lambda result: (result.framework, result.settings),
    lambda result: (result.framework, replace(result.settings, label=None)),
    lambda result: (result.framework, result.settings.mode),
    lambda result: result.framework,
)
_ACROSS_FRAMEWORKS: tuple[_Likeness, ...] = (
    lambda result: replace(result.settings, mode=None),
    lambda result: replace(result.settings, mode=None, label=None),
    lambda result: None,
)


@dataclass(frozen=True)
class Pairing:
    pairs: list[Pair]
    only_before: list[Result]
    only_after: list[Result]


def pair_up(before: Sequence[Result], after: Sequence[Result]) -> Pairing:
    """On spec and case. Frameworks meet only where each side has just one, and nothing is paired by a guess."""
    frameworks = [{result.framework for result in side} for side in (before, after)]
    are_rivals = len(frameworks[0]) == len(frameworks[1]) == 1 and frameworks[0] != frameworks[1]
    left, right = list(before), list(after)
    pairs: list[Pair] = []
    for likeness in _ACROSS_FRAMEWORKS if are_rivals else _WITHIN_A_FRAMEWORK:
        ours, theirs = _unique(left, likeness), _unique(right, likeness)
        found = [(result, theirs[key]) for key, result in ours.items() if key in theirs]
        left, right = _without(left, [pair[0] for pair in found]), _without(right, [pair[1] for pair in found])
        pairs += found
    return Pairing(sorted(pairs, key=lambda pair: (pair[0].spec, pair[0].created)), left, right)


def case_key(result: Result) -> tuple[str, str, str]:
    return result.spec, result.kind, json.dumps(result.case, sort_keys=True)


def _unique(results: Sequence[Result], likeness: _Likeness) -> dict[Hashable, Result]:
    alike: dict[Hashable, list[Result]] = defaultdict(list)
    for result in results:
        alike[case_key(result), likeness(result)].append(result)
    return {key: own[0] for key, own in alike.items() if len(own) == 1}


def _without(results: Sequence[Result], taken: Sequence[Result]) -> list[Result]:
    gone = set(map(id, taken))
    return [result for result in results if id(result) not in gone]


def machine_difference(before: Result, after: Result) -> str | None:
    ours, theirs = before.provenance.machine, after.provenance.machine
    if ours is None or theirs is None:
        return "the machines may differ: a result does not say where it was measured"
    return None if ours == theirs else f"the machines differ: {_described(ours)} → {_described(theirs)}"


def _described(machine: Machine) -> str:
    memory = format_bytes(machine.memory) if machine.memory else ""
    return ", ".join(filter(None, [machine.host, machine.processor, f"{machine.cores} cores", memory, machine.system]))


def differences(pairs: Sequence[Pair]) -> list[str]:
    """Each once, with its number of cases unless it holds for all."""
    counts = Counter(remark for pair in pairs for remark in _differences(*pair))
    return [
        remark if count == len(pairs) else f"{remark} ({count} of {len(pairs)} cases)"
        for remark, count in counts.items()
    ]


def _differences(before: Result, after: Result) -> Iterator[str]:
    if before == after:
        yield "both sides hold the very same result"
    if machines := machine_difference(before, after):
        yield machines
    old, new = before.provenance, after.provenance
    for heading, ours, theirs in (
        ("settings", asdict(before.settings), asdict(after.settings)),
        ("versions", old.versions, {name: new.versions.get(name, old.versions[name]) for name in old.versions}),
        ("environments", old.environment, new.environment),
    ):
        for name in ours | theirs:
            if ours.get(name) != theirs.get(name):
                yield f"the {heading} differ: {name} {ours.get(name) or 'not set'} → {theirs.get(name) or 'not set'}"
    for tool in dict.fromkeys(filter(None, [before.imported, after.imported])):
        yield f"results of {tool} are imported and unchecked, and were timed by its own method"
    if before.imported or after.imported:
        return
    if not (before.checked and after.checked):
        yield "an output was not checked"
    if old.busy or new.busy:
        yield "other programs were using the machine"
    if any(record.crowded for result in (before, after) for record in result.variants.values()):
        yield "threads had to wait for a core, so a time may be too long"
    if old.seed != new.seed:
        yield f"the seeds differ: {old.seed} → {new.seed}"
    if old.digest != new.digest if old.digest and new.digest else before.about.text != after.about.text:
        yield f"the spec or its files differ: {before.spec}"
