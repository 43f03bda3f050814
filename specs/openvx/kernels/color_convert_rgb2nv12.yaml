kind: graph
name: ColorConvert_RGB2NV12
description: >
  RGB to BT.709 in two planes, with the chroma interleaved at half size.
group: OpenVX kernels
feature_set: vision
category: color
resolutions: [VGA, FHD]
inputs: {src: RGB}
graph: color_convert(src, to="NV12")
