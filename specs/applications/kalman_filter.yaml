kind: expression
name: Kalman filter
group: Estimation
description: >
  One prediction and one measurement update.
sizes: {n: 800, m: 300}
operands:
  F: [n, n]
  H: [m, n]
  P: {shape: [n, n], properties: [spd]}
  Q: {shape: [n, n], properties: [spd]}
  R: {shape: [m, m], properties: [spd]}
  x: [n]
  z: [m]
expression: |
  x = F @ x
  P = F @ P @ F.T + Q
  K = P @ H.T @ inv(H @ P @ H.T + R)
  x = x + K @ (z - H @ x)
  P = (eye(n) - K @ H) @ P
outputs: [x, P]
