kind: graph
name: ScalarOperation
description: >
  The sum of two scalars: the cost of a node with next to no work, at any resolution.
group: OpenVX kernels
feature_set: enhanced_vision
category: misc
inputs: {a: INT32, b: INT32}
graph: |
  scalar_operation(a, b, operation="add")
