kind: expression
name: Loop invariant
description: "`A @ B` is the same in every turn. The loop accumulates, so no turn is dead code."
group: Code motion
dtype: float32
sizes: {n: 3000}
operands:
  A: [n, n]
  B: [n, n]
  V: [3, n]
  Y: [n, n]
expression: |
  for i in range(3):
      Y += A @ B + outer(V[i], V[i])
optimize: [motion]
