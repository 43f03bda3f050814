kind: graph
name: ConvertDepth
description: >
  U8 widened to S16 and shifted left. Without a shift, a copy would pass.
group: OpenVX kernels
feature_set: vision
category: color
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: convert_depth(src, to="S16", shift=4)
