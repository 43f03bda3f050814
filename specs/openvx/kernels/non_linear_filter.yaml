kind: graph
name: NonLinearFilter
description: >
  The median of a 3 × 3 cross.
group: OpenVX kernels
feature_set: vision
category: filters
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: non_linear_filter(src, function="median", mask=[[0, 255, 0], [255, 255, 255], [0, 255, 0]])
