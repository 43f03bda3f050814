kind: graph
name: Dilate3x3
description: >
  The greatest of each 3 × 3 window.
group: OpenVX kernels
feature_set: vision
category: filters
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: dilate3x3(src)
