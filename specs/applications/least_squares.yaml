kind: expression
name: Least squares
group: Regression
description: >
  The coefficients that fit `y` best, from the normal equations.
sizes: {n: 2000, m: 400}
operands:
  X: [n, m]
  y: [n]
expression: inv(X.T @ X) @ X.T @ y
