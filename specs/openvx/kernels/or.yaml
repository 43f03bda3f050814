kind: graph
name: Or
description: >
  The bitwise or of two images.
group: OpenVX kernels
feature_set: vision
category: pixelwise
resolutions: [VGA, FHD]
inputs: {a: U8, b: U8}
graph: or_(a, b)
