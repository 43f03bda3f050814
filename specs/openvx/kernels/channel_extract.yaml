kind: graph
name: ChannelExtract
description: >
  The red channel of an RGB image.
group: OpenVX kernels
feature_set: vision
category: color
resolutions: [VGA, FHD]
inputs: {src: RGB}
graph: channel_extract(src, channel="R")
