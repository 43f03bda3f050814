kind: graph
name: HoughLinesP
description: >
  Line segments in the outlines of a scene. Three cheap, exact nodes draw the outlines, and are timed too.
group: OpenVX kernels
feature_set: enhanced_vision
category: extraction
border: replicate
inputs:
  src: {format: U8, pattern: scene}
graph: |
  outlines = threshold(abs_diff(src, erode3x3(src)), value=40)
  lines, count = hough_lines_p(outlines, threshold=30, line_length=20, line_gap=2)
