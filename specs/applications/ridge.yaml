kind: expression
name: Ridge regression
group: Regression
description: >
  More features than observations, so the system to solve can be the smaller of the two.
sizes: {n: 250, m: 1200}
operands:
  X: [n, m]
  y: [n]
  penalty: {shape: [], properties: [positive]}
expression: inv(X.T @ X + penalty * eye(m)) @ X.T @ y
