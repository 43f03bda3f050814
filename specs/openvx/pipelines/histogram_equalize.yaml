kind: graph
name: HistogramEqualize
description: >
  The equalised luma of a colour image.
group: OpenVX pipelines
feature_set: vision
category: pipeline_feature
resolutions: [VGA, FHD]
inputs: {src: RGB}
graph: |
  yuv = color_convert(src, to="IYUV")
  luma = channel_extract(yuv, channel="Y")
  equalized = equalize_hist(luma)
outputs: [equalized]
