kind: graph
name: Remap
description: >
  A lens's distortion from a table, bilinear. openvx-mark's table is the identity, which a copy would pass.
group: OpenVX kernels
feature_set: vision
category: geometric
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: remap(src, distortion=0.2)
