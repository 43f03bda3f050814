kind: graph
name: Subtract
description: >
  A difference that saturates at 0.
group: OpenVX kernels
feature_set: vision
category: pixelwise
resolutions: [VGA, FHD]
inputs: {a: U8, b: U8}
graph: subtract(a, b, policy="saturate")
