kind: graph
name: AbsDiff
description: >
  The absolute difference of two images.
group: OpenVX kernels
feature_set: vision
category: pixelwise
resolutions: [VGA, FHD]
inputs: {a: U8, b: U8}
graph: abs_diff(a, b)
