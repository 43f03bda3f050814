kind: graph
name: And
description: >
  The bitwise and of two images.
group: OpenVX kernels
feature_set: vision
category: pixelwise
resolutions: [VGA, FHD]
inputs: {a: U8, b: U8}
graph: and_(a, b)
