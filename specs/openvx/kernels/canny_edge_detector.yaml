kind: graph
name: CannyEdgeDetector
description: >
  Canny's edges, from a 3 × 3 gradient in the L1 norm.
group: OpenVX kernels
feature_set: vision
category: feature
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: |
  edges = canny_edge_detector(src, lower=80, upper=100)
outputs: [edges]
