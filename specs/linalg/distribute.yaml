kind: expression
name: Distributing
description: Distributed over the vector, it is three matrix-vector products.
group: Rewrites
dtype: float32
sizes: {n: 3000}
operands:
  A: [n, n]
  H: [n, n]
  x: [n, 1]
expression: (A - H.T @ H) @ x
optimize: [rewrite, chain, cse]
