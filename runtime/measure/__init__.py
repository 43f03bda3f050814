"""Timing and isolation, for every kind of experiment."""
