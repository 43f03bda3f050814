kind: graph
name: HarrisTracker
description: >
  Harris's corners in the luma of a colour image.
group: OpenVX pipelines
feature_set: vision
category: pipeline_feature
resolutions: [VGA, FHD]
inputs: {src: RGB}
graph: |
  yuv = color_convert(src, to="IYUV")
  luma = channel_extract(yuv, channel="Y")
  corners, count = harris_corners(luma, strength_thresh=0.0005, min_distance=5, sensitivity=0.04)
outputs: [corners, count]
