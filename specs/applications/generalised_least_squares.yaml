kind: expression
name: Generalised least squares
group: Regression
description: >
  The observations' errors are correlated, with covariance `S`.
sizes: {n: 1000, m: 200}
operands:
  X: [n, m]
  S: {shape: [n, n], properties: [spd]}
  y: [n]
expression: inv(X.T @ inv(S) @ X) @ X.T @ inv(S) @ y
