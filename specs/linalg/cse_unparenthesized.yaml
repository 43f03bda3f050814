kind: expression
name: Repeated without parentheses
description: The repeated product shows only once the chain is regrouped.
group: Common sub-expressions
dtype: float32
sizes: {n: 3000}
operands:
  A: [n, n]
  B: [n, n]
expression: (A.T @ B).T @ A.T @ B
optimize: [cse, chain]
