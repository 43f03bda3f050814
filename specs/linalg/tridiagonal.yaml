kind: expression
name: Tridiagonal product
description: With three diagonals, the product takes O(n²) work, not O(n³).
group: Matrix multiplications
dtype: float32
sizes: {n: 3000}
operands:
  T: {shape: [n, n], properties: [tridiagonal]}
  B: [n, n]
expression: T @ B
optimize: [structure]
interfaces: [operator, matmul, tridiagonal_matmul]
