kind: graph
name: Box3x3
description: >
  The mean of each 3 × 3 window.
group: OpenVX kernels
feature_set: vision
category: filters
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: box3x3(src)
