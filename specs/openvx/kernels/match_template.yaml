kind: graph
name: MatchTemplate
description: >
  The normalised correlation of a 32×32 template at every place.
group: OpenVX kernels
feature_set: enhanced_vision
category: extraction
inputs:
  src: U8
  template: {format: U8, shape: [32, 32]}
graph: |
  match_template(src, template, method="ccorr_norm")
