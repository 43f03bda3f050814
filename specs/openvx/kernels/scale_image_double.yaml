kind: graph
name: ScaleImage_Double
description: >
  Bilinear scaling to twice the size.
group: OpenVX kernels
feature_set: vision
category: geometric
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: scale_image(src, factor=2)
