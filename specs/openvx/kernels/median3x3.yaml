kind: graph
name: Median3x3
description: >
  The median of each 3 × 3 window.
group: OpenVX kernels
feature_set: vision
category: filters
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: median3x3(src)
