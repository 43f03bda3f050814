kind: graph
name: Max
description: >
  The greater of two images at each pixel.
group: OpenVX kernels
feature_set: enhanced_vision
category: pixelwise
inputs: {a: U8, b: U8}
graph: |
  max(a, b)
