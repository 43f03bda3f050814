kind: graph
name: Add
description: >
  A sum that saturates at 255.
group: OpenVX kernels
feature_set: vision
category: pixelwise
resolutions: [VGA, FHD]
inputs: {a: U8, b: U8}
graph: add(a, b, policy="saturate")
