kind: graph
name: Min
description: >
  The lesser of two images at each pixel.
group: OpenVX kernels
feature_set: enhanced_vision
category: pixelwise
inputs: {a: U8, b: U8}
graph: |
  min(a, b)
