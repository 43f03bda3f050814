kind: graph
name: Select
description: >
  One of two images, by a condition that is known only when the graph runs.
group: OpenVX kernels
feature_set: enhanced_vision
category: misc
inputs:
  a: U8
  b: U8
  condition: BOOL
graph: |
  select(condition, a, b)
