kind: graph
name: FastCorners
description: >
  FAST-9 corners, with non-maximum suppression.
group: OpenVX kernels
feature_set: vision
category: feature
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: |
  corners, count = fast_corners(src, strength_thresh=50)
outputs: [corners, count]
