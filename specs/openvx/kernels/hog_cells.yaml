kind: graph
name: HOGCells
description: >
  Histograms of nine gradient directions in cells of 8×8 pixels.
group: OpenVX kernels
feature_set: enhanced_vision
category: extraction
inputs: {src: U8}
graph: |
  magnitudes, bins = hog_cells(src, cell_width=8, cell_height=8, num_bins=9)
