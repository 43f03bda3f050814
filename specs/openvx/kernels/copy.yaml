kind: graph
name: Copy
description: >
  A plain copy: the floor for every pointwise kernel.
group: OpenVX kernels
feature_set: enhanced_vision
category: pixelwise
inputs: {src: U8}
graph: |
  copy(src)
