kind: graph
name: Xor
description: >
  The bitwise exclusive or of two images.
group: OpenVX kernels
feature_set: vision
category: pixelwise
resolutions: [VGA, FHD]
inputs: {a: U8, b: U8}
graph: xor(a, b)
