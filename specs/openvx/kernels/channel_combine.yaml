kind: graph
name: ChannelCombine
description: >
  Three planes interleaved as RGB.
group: OpenVX kernels
feature_set: vision
category: color
resolutions: [VGA, FHD]
inputs: {r: U8, g: U8, b: U8}
graph: channel_combine(r, g, b, to="RGB")
