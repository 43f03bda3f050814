kind: graph
name: HalfScaleGaussian
description: >
  A 3 × 3 blur, of which every other pixel is kept.
group: OpenVX kernels
feature_set: vision
category: multiscale
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: half_scale_gaussian(src, kernel_size=3)
