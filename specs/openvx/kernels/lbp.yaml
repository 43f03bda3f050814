kind: graph
name: LBP
description: >
  The local binary pattern of each 3×3 window.
group: OpenVX kernels
feature_set: enhanced_vision
category: extraction
inputs: {src: U8}
graph: |
  lbp(src, format="lbp", kernel_size=3)
