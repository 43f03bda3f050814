"""Stored results: their format, their folder, and the machine they came from."""
