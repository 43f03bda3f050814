kind: graph
name: ScaleImage_Half
description: >
  Bilinear scaling to half the size.
group: OpenVX kernels
feature_set: vision
category: geometric
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: scale_image(src, factor=0.5)
