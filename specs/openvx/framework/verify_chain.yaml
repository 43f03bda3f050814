kind: graph
name: VerifyChain_Box3x3
description: >
  Box filters chained to each of `--framework-chain-depths`: what a node adds to the time to verify.
group: OpenVX framework
feature_set: framework
category: framework_compile
resolutions: [VGA, FHD]
inputs: {src: U8}
graph: box3x3(src)
scenarios: [verify_chain]
