kind: expression
name: Minimum-variance portfolio
group: Optimisation
description: >
  The covariance of `n` assets is a few common factors plus each asset's own variance.
sizes: {n: 1200, k: 40}
operands:
  B: [n, k]
  F: {shape: [k, k], properties: [spd]}
  D: {shape: [n, n], properties: [diagonal, positive]}
  returns: [n]
expression: |
  weights = inv(B @ F @ B.T + D) @ returns
  weights / (returns @ weights)
