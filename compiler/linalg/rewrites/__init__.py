"""Identities that give the search other terms of the same value. A new rewrite is one decorated function."""

from . import blocks, inverses, motion, sums
from .registry import rewritten

__all__ = ["blocks", "inverses", "motion", "rewritten", "sums"]
