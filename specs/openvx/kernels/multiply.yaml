kind: graph
name: Multiply
description: >
  A product that saturates at 255.
group: OpenVX kernels
feature_set: vision
category: pixelwise
resolutions: [VGA, FHD]
inputs: {a: U8, b: U8}
graph: multiply(a, b, scale=1, policy="saturate", rounding="to_zero")
