"""Judges of outputs that cannot be compared value by value. Each says what is wrong, or returns None."""

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from ..vision.catalogue import Evidence

# The conformance suite's limits: the share that must match, within how many pixels.
_EDGE_SHARE, _EDGE_REACH = 0.95, 1
_CORNER_SHARE, _CORNER_REACH, _STRENGTH_FACTOR = 0.9, 5, 10**1.1
_MOST_LOST, _MOST_ASTRAY, _TRACK_REACH = 0.05, 0.1, 2
# Where features are dense, anything is within reach of one. So this share must coincide, beyond what chance gives.
_LEAST_COINCIDING = 0.5
_STRENGTH, _STATUS = 2, 5


def edges(evidence: Evidence) -> str | None:
    from scipy.ndimage import maximum_filter

    found, wanted = (each[evidence.valid.slices] for each in (evidence.found, evidence.wanted))
    if ((found != 0) & (found != 255)).any():
        return "has values other than 0 and 255"
    found, wanted = found > 0, wanted > 0
    for these, those, fault in ((found, wanted, "are not in the exact result"), (wanted, found, "are missing")):
        if not these.any():
            continue
        near, chance = maximum_filter(those, 2 * _EDGE_REACH + 1)[these].mean(), those.mean()
        if near < _EDGE_SHARE:
            return f"is wrong: {1 - near:.1%} of the edge pixels {fault}, and {1 - _EDGE_SHARE:.0%} may be"
        if (same := those[these].mean()) - chance < _LEAST_COINCIDING * (1 - chance):
            return f"is wrong: only {same:.0%} of the edge pixels coincide with the exact ones"
    return None


def rows(items: Any) -> Any:
    table, length = items
    return table[: int(length)]


def _candidates(evidence: Evidence) -> tuple[Any, bool]:
    """All that the kernel finds, and whether they overflow the list. An engine may then keep any of them."""
    wanted, capacity = rows(evidence.wanted), len(evidence.wanted[0])
    if len(wanted) < capacity:
        return wanted, False
    room = capacity
    while len(wanted) == room:
        room *= 16
        wanted = rows(evidence.recomputed(capacity=room))
    return wanted, len(wanted) > capacity


def corners(evidence: Evidence, ranked: bool = True) -> str | None:
    found, (wanted, overflows) = rows(evidence.found), _candidates(evidence)
    expected = int(evidence.wanted[1])
    if len(np.unique(found[:, :2], axis=0)) < len(found):
        return "lists a corner twice"
    if not min(len(found), expected) >= _CORNER_SHARE * max(len(found), expected):
        return f"has {len(found):,} corners instead of {expected:,}"
    sides = [(found, wanted, "are not in the exact result"), (wanted, found, "are missing")]
    for these, those, fault in sides[: 1 if overflows else 2] if expected else ():
        distance, nearest = KDTree(those[:, :2]).query(these[:, :2], p=np.inf)
        own, other = these[:, _STRENGTH], those[nearest, _STRENGTH]
        alike = (own <= other * _STRENGTH_FACTOR) & (other <= own * _STRENGTH_FACTOR)
        if (near := np.mean((alike | (not ranked)) & (distance <= _CORNER_REACH))) < _CORNER_SHARE:
            return f"is wrong: {1 - near:.1%} of the corners {fault}, and {1 - _CORNER_SHARE:.0%} may be"
        if (same := np.mean(distance == 0)) < _LEAST_COINCIDING:
            return f"is wrong: only {same:.0%} of the corners coincide with the exact ones"
    return None


def corner_count(evidence: Evidence) -> str | None:
    found, wanted = int(evidence.found), int(evidence.wanted)
    return None if min(found, wanted) >= _CORNER_SHARE * max(found, wanted) else f"is {found:,} instead of {wanted:,}"


def same_places(evidence: Evidence, columns: int = 2) -> str | None:
    """The same items, in any order."""
    found, wanted = (
        {*map(tuple, each[:, :columns].tolist())} for each in (rows(evidence.found), _candidates(evidence)[0])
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
        return "has no point that can be tracked, so nothing to compare: use larger images, with more texture"
    tracked = trackable & (found[:, _STATUS] != 0)
    if (lost := trackable.sum() - tracked.sum()) > _MOST_LOST * trackable.sum():
        return f"loses {lost:,} of {trackable.sum():,} points, and {_MOST_LOST:.0%} may be lost"
    distance = np.hypot(*(found[tracked, :2] - wanted[tracked, :2]).T)
    if (astray := (distance > _TRACK_REACH).sum()) > _MOST_ASTRAY * len(distance):
        return f"has {astray:,} of {len(distance):,} points more than {_TRACK_REACH} pixels from the exact ones"
    if (same := np.mean(distance == 0)) < _LEAST_COINCIDING:
        return f"is wrong: only {same:.0%} of the points coincide with the exact ones"
    return None
