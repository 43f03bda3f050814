kind: expression
name: Equality-constrained Newton step
group: Optimisation
description: >
  The KKT system, solved through its Schur complement.
sizes: {n: 1000, m: 250}
operands:
  H: {shape: [n, n], properties: [spd]}
  A: [m, n]
  g: [n]
  r: [m]
expression: |
  multipliers = inv(A @ inv(H) @ A.T) @ (r - A @ inv(H) @ g)
  step = -inv(H) @ (g + A.T @ multipliers)
outputs: [step, multipliers]
