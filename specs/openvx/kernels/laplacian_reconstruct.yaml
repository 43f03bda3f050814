kind: graph
name: LaplacianReconstruct
description: >
  An image from three levels of detail and a small image. The details are small, so that few pixels saturate.
group: OpenVX kernels
feature_set: vision
category: multiscale
resolutions: [VGA, FHD]
inputs:
  details: {format: PYRAMID_S16, shape: [3, height, width], values: [-32, 32]}
  lowest: {format: U8, shape: [ceil(height/8), ceil(width/8)]}
graph: laplacian_reconstruct(details, lowest)
