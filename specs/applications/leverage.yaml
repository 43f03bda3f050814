kind: expression
name: Leverage and leave-one-out residuals
group: Regression
description: >
  Only the diagonal of the hat matrix is needed, and its product with one vector.
sizes: {n: 2000, m: 200}
operands:
  X: [n, m]
  y: [n]
expression: |
  hat = X @ inv(X.T @ X + eye(m)) @ X.T
  leverage = diag(hat)
  residuals = (y - hat @ y) / (1 - leverage)
outputs: [leverage, residuals]
