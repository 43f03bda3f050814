kind: graph
name: MeanStdDev
description: >
  The mean and the standard deviation of the pixels.
group: OpenVX kernels
feature_set: vision
category: statistical
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: |
  mean, deviation = mean_std_dev(src)
outputs: [mean, deviation]
