kind: graph
name: UserKernelOverhead
description: >
  Dispatching a user node that does nothing. The scenario brings its own graph, so this one is not run.
group: OpenVX framework
feature_set: framework
category: framework_overhead
inputs: {src: U8}
graph: not_(src)
scenarios: [user_kernel_overhead]
