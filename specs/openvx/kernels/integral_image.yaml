kind: graph
name: IntegralImage
description: >
  At each pixel, the sum of all above it and to its left.
group: OpenVX kernels
feature_set: vision
category: statistical
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: |
  sums = integral_image(src)
outputs: [sums]
