"""Graphs of vision kernels. Only `comparison` and `envelope` import an array library.

A spec is checked into a `Graph` of nodes (graph.py). Each node's kernel (kernels/) turns into steps that fill planes
(planes.py) with arithmetic on one pixel (terms.py). Engines run either the nodes or the steps.
"""
