kind: graph
name: ParallelBranches_Box3x3
description: >
  Four box filters that share an input and nothing else, which a runtime is free to run at once.
group: OpenVX framework
feature_set: framework
category: framework_parallel
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: box3x3(src)
scenarios: [parallel_branches]
