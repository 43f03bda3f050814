kind: expression
name: Weighted least squares
group: Regression
description: >
  Each observation has its own weight. The covariance of the estimate is wanted too.
sizes: {n: 1500, m: 300}
operands:
  X: [n, m]
  W: {shape: [n, n], properties: [diagonal, positive]}
  y: [n]
expression: |
  covariance = inv(X.T @ W @ X)
  estimate = covariance @ X.T @ W @ y
outputs: [estimate, covariance]
