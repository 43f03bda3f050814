kind: graph
name: WeightedAverage
description: >
  The mean of two images, by a weight in single precision.
group: OpenVX kernels
feature_set: vision
category: misc
resolutions: [VGA, FHD]
inputs: {a: U8, b: U8}
graph: weighted_average(a, b, alpha=0.5)
