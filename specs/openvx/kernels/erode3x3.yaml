kind: graph
name: Erode3x3
description: >
  The least of each 3 × 3 window.
group: OpenVX kernels
feature_set: vision
category: filters
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: erode3x3(src)
