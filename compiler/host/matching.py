"""Judges of outputs that cannot be compared value by value. Each says what is wrong, or returns None."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.ndimage import maximum_filter
from scipy.spatial import KDTree

from ..targets.engine import Unsupported
from ..vision.catalogue import Evidence

# The conformance suite's limits: the share that must match, within how many pixels.
_EDGE_SHARE, _EDGE_REACH = 0.95, 1
_CORNER_SHARE, _CORNER_REACH, _STRENGTH_FACTOR = 0.9, 5, 10**1.1
_MOST_LOST, _MOST_ASTRAY, _TRACK_REACH = 0.05, 0.1, 2
# Where features are dense, anything is within reach of one. So this share must coincide, beyond what chance gives.
_LEAST_COINCIDING = 0.5
# One pixel may decide a long weak edge, so only many of them show that Canny's tracing was left out.
_FEWEST_WEAK, _LEAST_WEAK_RIGHT = 200, 0.25
_STRENGTH, _STATUS = 2, 5
# After an inexact node, a feature this near its threshold may go either way: the gradient of a step of one level, by
# Sobel's size; a factor on Harris's response; and FAST's contrast between two pixels that are each a level out.
_GRADIENT_DOUBT, _RESPONSE_DOUBT, _CONTRAST_DOUBT = {3: 4, 5: 48, 7: 640}, 1.25, 2


def _thresholds(evidence: Evidence, sign: int) -> dict[str, float]:
    """Lowered or raised by what the input's own tolerance leaves in doubt."""
    given = evidence.parameters
    if evidence.has_exact_inputs:
        return {}
    if "upper" in given:
        return {
            name: max(given[name] + sign * _GRADIENT_DOUBT[given["gradient_size"]], 0) for name in ("lower", "upper")
        }
    if "sensitivity" in given:
        return {"strength_thresh": given["strength_thresh"] * _RESPONSE_DOUBT**sign}
    return {"strength_thresh": max(given["strength_thresh"] + sign * _CONTRAST_DOUBT, 1)}


def _exact(evidence: Evidence, changes: dict[str, float]) -> Any:
    return evidence.recomputed(**changes) if changes else evidence.wanted


def edges(evidence: Evidence) -> str | None:
    found = evidence.found[evidence.valid.slices]
    edge = 1 if evidence.parameters["to"] == "U1" else 255
    if ((found != 0) & (found != edge)).any():
        return f"has values other than 0 and {edge}"
    possible, certain = (_exact(evidence, _thresholds(evidence, sign))[evidence.valid.slices] > 0 for sign in (-1, 1))
    for these, those, fault in (
        (found > 0, possible, "are not in the exact result"),
        (certain, found > 0, "are missing"),
    ):
        if not these.any():
            continue
        near, chance = maximum_filter(those, 2 * _EDGE_REACH + 1)[these].mean(), those.mean()
        if near < _EDGE_SHARE:
            return f"is wrong: {1 - near:.1%} of the edge pixels {fault}, and {1 - _EDGE_SHARE:.0%} may be"
        if (same := those[these].mean()) - chance < _LEAST_COINCIDING * (1 - chance):
            return f"is wrong: only {same:.0%} of the edge pixels coincide with the exact ones"
    return _hysteresis(evidence, found > 0, possible, certain)


def _hysteresis(evidence: Evidence, found: Any, possible: Any, certain: Any) -> str | None:
    """The weak pixels may be too few to count among the edges, or all lie next to one. So they are judged apart."""
    if np.array_equal(found, certain):
        return None

    def above(name: str, sign: int) -> Any:
        level = {**evidence.parameters, **_thresholds(evidence, sign)}[name]
        return evidence.recomputed(lower=level, upper=level)[evidence.valid.slices] > 0

    for right, fault in (
        (found[certain & ~above("upper", -1)], "that join an edge are missing"),
        (~found[above("lower", 1) & ~possible], "that join no edge are kept"),
    ):
        if len(right) >= _FEWEST_WEAK and right.mean() < _LEAST_WEAK_RIGHT:
            return f"is wrong: {1 - right.mean():.0%} of the weak pixels {fault}"
    return None


def rows(items: Any) -> Any:
    table, length = items
    return table[: int(length)]


def _candidates(evidence: Evidence, changes: dict[str, float]) -> Any:
    """All that the kernel finds. Where they overflow the list, an engine may keep any of them."""
    wanted, room = rows(_exact(evidence, changes)), len(evidence.wanted[0])
    while len(wanted) == room:
        room *= 32
        wanted = rows(evidence.recomputed(**changes, capacity=room))
    return wanted


def _clear_of_border(evidence: Evidence, points: Any) -> Any:
    """Which of Harris's corners no undefined pixel can have made or suppressed. FAST has no such doubt."""
    given, source = evidence.parameters, evidence.source
    margin = (given.get("gradient_size", 0) + given.get("block_size", 0)) // 2 + given.get("min_distance", 0)
    if 4 * margin > min(source.right - source.left, source.bottom - source.top):
        margin = 0
    x, y = points[:, 0], points[:, 1]
    clearance = np.min([x - source.left, y - source.top, source.right - 1 - x, source.bottom - 1 - y], 0)
    return clearance >= margin if margin else np.ones(len(points), bool)


def corners(evidence: Evidence, ranked: bool = True) -> str | None:
    found = rows(evidence.found)
    if len(np.unique(found[:, :2], axis=0)) < len(found):
        return "lists a corner twice"
    possible = _candidates(evidence, _thresholds(evidence, -1))
    sides = [(found, possible, "are not in the exact result")]
    if len(found) < len(evidence.found[0]):
        certain = possible if evidence.has_exact_inputs else _candidates(evidence, _thresholds(evidence, 1))
        sides.append((certain, found, "are missing"))
    elif not _clear_of_border(evidence, found).any():
        # A short list may hold nothing else, and must still be judged.
        evidence = replace(evidence, parameters={})
    for listed, those, fault in sides:
        if not len(these := listed[_clear_of_border(evidence, listed)]):
            continue
        if not len(those):
            return f"is wrong: all {len(these):,} corners {fault}"
        distance, nearest = KDTree(those[:, :2]).query(these[:, :2], p=np.inf)
        own, other = these[:, _STRENGTH], those[nearest, _STRENGTH]
        alike = (own <= other * _STRENGTH_FACTOR) & (other <= own * _STRENGTH_FACTOR)
        if (near := np.mean((alike | (not ranked)) & (distance <= _CORNER_REACH))) < _CORNER_SHARE:
            return f"is wrong: {1 - near:.1%} of the corners {fault}, and {1 - _CORNER_SHARE:.0%} may be"
        if (same := np.mean(distance == 0)) < _LEAST_COINCIDING:
            return f"is wrong: only {same:.0%} of the corners coincide with the exact ones"
    return None


def corner_count(evidence: Evidence) -> str | None:
    """Beside a list that holds every corner, and is judged itself, it is that list's length."""
    found = int(evidence.found)
    if evidence.first is not None and (listed := len(rows(evidence.first))) < len(evidence.first[0]):
        return None if found == listed else f"is {found:,}, and the list has {listed:,} corners"
    most, least = (int(_exact(evidence, _thresholds(evidence, sign))) for sign in (-1, 1))
    fits = _CORNER_SHARE * least <= found <= most / _CORNER_SHARE
    return None if fits else f"is {found:,} instead of {int(evidence.wanted):,}"


def same_places(evidence: Evidence, columns: int = 2) -> str | None:
    """The same items, in any order."""
    found, wanted = (
        {*map(tuple, each[:, :columns].tolist())} for each in (rows(evidence.found), _candidates(evidence, {}))
    )
    if strays := found - wanted:
        return f"has {len(strays):,} items that are not in the exact result, such as {min(strays)}"
    length, expected = int(evidence.found[1]), int(evidence.wanted[1])
    return None if len(found) == length == expected else f"has {len(found):,} distinct items instead of {expected:,}"


def same_corners(evidence: Evidence) -> str | None:
    return same_places(evidence, _STRENGTH + 1) if evidence.has_exact_inputs else corners(evidence)


def same_unranked_corners(evidence: Evidence) -> str | None:
    """Without suppression, OpenVX leaves a corner's strength undefined."""
    return same_places(evidence) if evidence.has_exact_inputs else corners(evidence, ranked=False)


def same_count(evidence: Evidence) -> str | None:
    if not evidence.has_exact_inputs:
        return corner_count(evidence)
    return (
        None if evidence.found == evidence.wanted else f"is {int(evidence.found):,} instead of {int(evidence.wanted):,}"
    )


def tracks(evidence: Evidence) -> str | None:
    """Point by point, as a tracker keeps their order."""
    found, wanted = rows(evidence.found), rows(evidence.wanted)
    if len(found) != len(wanted):
        return f"has {len(found):,} points instead of {len(wanted):,}"
    trackable = wanted[:, _STATUS] != 0
    if not trackable.any():
        raise Unsupported("no point can be tracked, so there is nothing to check: use larger images, with more texture")
    tracked = trackable & (found[:, _STATUS] != 0)
    if (lost := trackable.sum() - tracked.sum()) > _MOST_LOST * trackable.sum():
        return f"loses {lost:,} of {trackable.sum():,} points, and {_MOST_LOST:.0%} may be lost"
    distance = np.hypot(*(found[tracked, :2] - wanted[tracked, :2]).T)
    if (astray := (distance > _TRACK_REACH).sum()) > _MOST_ASTRAY * len(distance):
        return f"has {astray:,} of {len(distance):,} points more than {_TRACK_REACH} pixels from the exact ones"
    if (same := np.mean(distance == 0)) < _LEAST_COINCIDING:
        return f"is wrong: only {same:.0%} of the points coincide with the exact ones"
    return None
