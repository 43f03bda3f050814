kind: graph
name: ColorConvert_RGB2IYUV
description: >
  RGB to BT.709 in three planes, with the chroma at half size.
group: OpenVX kernels
feature_set: vision
category: color
resolutions: [VGA, FHD]
inputs: {src: RGB}
graph: color_convert(src, to="IYUV")
