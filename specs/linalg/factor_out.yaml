kind: expression
name: Factoring out
description: "`A @ (B + C)` takes one product, not two."
group: Rewrites
dtype: float32
sizes: {n: 3000}
operands:
  A: [n, n]
  B: [n, n]
  C: [n, n]
expression: A @ B + A @ C
optimize: [rewrite, chain, cse]
